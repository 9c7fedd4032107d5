import type { Step } from '../registry/step.ts';

export type Status = 'passed' | 'reused' | 'failed' | 'blocked' | 'error';

export interface StepResult {
  id: string;
  status: Status;
  ms: number;
  /** From the root. Absent when the step did not start. */
  log?: string;
  /** Why it failed, was blocked or could not check. */
  reason?: string;
  /** The last 30 lines of a failed step's log. */
  tail?: string;
  /** The first lines of that log that name a fault. */
  clues?: string[];
  /** A failed step's command, as CI spells it. */
  command?: string;
  /** A shell command that runs it again from the root, with its variables and tools. */
  rerun?: string;
  /** It failed, and CI would go on. */
  allowedToFail?: boolean;
  /** Its last task ran only on the files or tests whose inputs changed; the earlier pass holds for the rest. */
  partial?: boolean;
  /** It checked only some files or packages. */
  narrowed?: boolean;
}

/** A step as the runner takes it. A narrowed step has other tasks than CI's, and its pass is never the step's pass. */
export interface PlannedStep extends Step {
  narrowed?: boolean;
}

/** A file that changed during the run. */
export interface Modification {
  path: string;
  /** The steps that were running. */
  steps: string[];
  /** From the root: a copy of the uncommitted content that was overwritten. */
  rescued?: string;
}

export interface NotChecked {
  id: string;
  decision: 'skip' | 'undecided';
  command: string;
  reason: string;
  /** `run: true` in the config would make it run. */
  approvable?: boolean;
}

export interface RunResult {
  /** Every step passed or was reused, and no file changed. */
  ok: boolean;
  /** Every step now has a full pass on record for this content. */
  recorded: boolean;
  /** Why a run that is `ok` was not recorded. */
  notRecorded?: string;
  interrupted: boolean;
  steps: StepResult[];
  modified: Modification[];
  notChecked: NotChecked[];
  blindSpots: string[];
  /** Ids in the config that no step has, each with the one that was probably meant. */
  misspelt?: { id: string; meant: string }[];
  /** How many of the caller's variables the steps did not get. */
  withheld: number;
  ms: number;
}

export type RunEvent =
  | { type: 'waiting' }
  /** An earlier run was killed, and these copies hold uncommitted content that has changed since. */
  | { type: 'rescued'; copies: string[] }
  | { type: 'step-started'; step: Step }
  | { type: 'step-ended'; step: Step; result: StepResult };

export interface RunOptions {
  /** Ignore the record. */
  force?: boolean;
  failFast?: boolean;
  /** After a task fails, still run the later tasks of its step, to report every failure. */
  carryOn?: boolean;
  /** A `scoped` run marks its passes, and a `full` one clears the mark from those that it reuses. Hooks do neither. */
  extent?: 'scoped' | 'full';
  /** Aborting ends the steps' process groups, and records nothing. */
  signal?: AbortSignal;
  onEvent?: (event: RunEvent) => void;
  /** An absolute folder that holds exactly the project's tree, to run in instead of the working tree. */
  checkout?: string;
}
