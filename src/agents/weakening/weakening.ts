export type WeakeningKind =
  'test-deleted' | 'test-skipped' | 'test-focused' | 'suppression' | 'threshold' | 'ci-step' | 'config';

/** One way in which a change made the checks easier to pass. */
export interface Weakening {
  kind: WeakeningKind;
  file: string;
  /** In the new content; left out for something that is gone. */
  line?: number;
  /** One line without the place, such as `skipped the test "adds"`. With `file`, it identifies the finding. */
  message: string;
}
