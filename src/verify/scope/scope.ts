import type { PlannedStep } from '../events.ts';

/** Why a step that `verify` would run is in or out of a scoped run. */
export interface StepScope {
  id: string;
  extent: 'whole' | 'narrowed' | 'none';
  reason: string;
}

export interface Scope {
  /** `everything` when there is no base to compare with. */
  source: 'changes' | 'paths' | 'everything';
  /** From the root, sorted, with deleted files. */
  files: string[];
  /** What runs, in CI's order. A narrowed step's `command` is its exact command. May be empty. */
  steps: PlannedStep[];
  /** One for each step whose decision is `run`. */
  verdicts: StepScope[];
}

export interface ScopeRequest {
  /** Files, folders or deleted files, as the user typed them. Without any, the scope is what has changed. */
  paths?: readonly string[];
  /** The absolute folder that `paths` start from. The root by default. */
  cwd?: string;
  /** Ignore the record, and compare with the base alone. */
  force?: boolean;
}
