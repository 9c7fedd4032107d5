import type { Config } from '../config/load.ts';
import type { Kind } from '../tools/kind.ts';
import type { Task } from '../tools/task.ts';
import type { CiJob, CiStep } from '../workflow/model.ts';
import type { Piece, ScriptInput } from './judge/types.ts';
import type { Decision } from './step.ts';

type StepConfig = NonNullable<Config['steps']>[string];

/** Why something does not run here although the judge would let it. */
export interface Obstacle {
  decision: Exclude<Decision, 'run'>;
  reason: string;
  /** CI does not run it on a pull request's content either, so nothing goes unchecked. */
  notOnCi?: boolean;
  /** The same command elsewhere makes it not worth listing. */
  redundant?: boolean;
  /** `run: true` overrides it. */
  approvable?: boolean;
}

/** One step of one job, as the walk met it. */
export interface Visit {
  /** Counts through the whole walk. */
  number: number;
  job: CiJob;
  ci: CiStep;
  /** Absent for an action that has no local command. */
  input?: ScriptInput;
  pieces: Piece[];
  obstacle?: Obstacle;
}

export interface Verdict {
  decision: Decision;
  kind: Kind;
  reason: string;
  unchecked: boolean;
  approvable?: boolean;
  redundant?: boolean;
}

/** One piece of a visit, on its way to become a Step. */
export interface Draft {
  visit: Visit;
  piece: Piece;
  config?: StepConfig;
  verdict: Verdict;
  /** What it would run. Glue has tasks too, and runs once a check needs it. */
  tasks: Task[];
  after: Draft[];
  imports: Draft[];
  assertsCleanTree: boolean;
}

/** The taint of a step that fetches another job's files.  */
export const DOWNLOADS = 'it downloads what other jobs made';

export function runs(draft: Draft): boolean {
  return draft.verdict.decision === 'run';
}

/** Its command, and what that opens up into. */
export function scriptsOf({ command, tasks }: Piece): string[] {
  return [command, ...tasks.map((task) => task.script)];
}

export function isCheckKind(kind: Kind): boolean {
  return !['setup', 'unsafe', 'ci-only', 'unknown'].includes(kind);
}

/** A piece for what is no script. */
export function inertPiece(
  fields: Pick<Piece, 'command' | 'label' | 'kind' | 'decision' | 'reason'> & Partial<Piece>,
): Piece {
  const exports = { env: {}, outputs: {}, path: [], late: false };
  return { lineOffset: 0, unchecked: false, glue: false, assertsCleanTree: false, exports, tasks: [], ...fields };
}
