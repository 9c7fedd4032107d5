import type { Kind } from '../tools/kind.ts';
import type { Task } from '../tools/task.ts';

export type Decision = 'run' | 'skip' | 'undecided';

/** A CI step, or one part of a step that mixes set-up and checks. */
export interface Step {
  /** Short, safe as a file name, and stable when other steps are added. */
  id: string;
  name?: string;
  workflow: string;
  job: string;
  /** The file that `line` and `column` are in: the workflow, or a composite action or reusable workflow. */
  file: string;
  line: number;
  column: number;
  /** What would run here, as CI spells it, with `${{ }}` filled in. */
  command: string;
  cwd: string;
  kind: Kind;
  decision: Decision;
  reason: string;
  /** A skipped step that is a check, so CI could still fail on it. Listed as not checked after a pass. */
  unchecked: boolean;
  /** Ids of the running steps whose output it may need. They pass before it starts. No cycles. */
  after: string[];
  /**
   * Those of `after` that append to `$GITHUB_ENV`, `$GITHUB_PATH` or `$GITHUB_OUTPUT` what only running them can tell.
   * The runner hands on their variables and paths, and fills in `${{ steps.<id>.outputs.<name> }}`, with an id from
   * this list, in the scripts and `env` of this step's tasks.
   */
  imports: string[];
  /**
   * What runs, in order, until one fails. Empty unless the decision is `run`. A package script is opened up into its
   * hooks and its `&&` parts where that behaves exactly as the package manager would.
   */
  tasks: Task[];
  timeoutMinutes?: number;
  /** CI goes on when it fails, so its failure is shown and fails nothing. */
  continueOnError: boolean;
  /** CI asserts a clean tree after it. Here the tree before it is compared with the tree after it. */
  assertsCleanTree: boolean;
  /** Config's `inputs`: globs of the only files that it reads. */
  inputs?: string[];
  /** It is skipped only because no changed file passes its workflow's `paths` filter. */
  filtered?: boolean;
  /** It does not run, and `run: true` in the config would make it. */
  approvable?: boolean;
}

export interface Registry {
  /** In CI's order. */
  steps: Step[];
  /** The workflow files that a pull request triggers. */
  workflows: string[];
}
