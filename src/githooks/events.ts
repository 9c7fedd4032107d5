import type { RunEvent, RunResult } from '../verify/events.ts';
import type { Staged } from './stage-fixes.ts';

export type HookEvent =
  | RunEvent
  /** These steps need packages that this worktree lacks. */
  | { type: 'not-installed'; steps: string[]; mend: string }
  /** The working tree differs from what is checked in these paths. */
  | { type: 'content'; differing: string[] }
  /** None of CI's checks runs here, and the push goes through. */
  | { type: 'nothing-checked' }
  | { type: 'fixing'; steps: string[] }
  | ({ type: 'fixed' } & Staged)
  | { type: 'checking-push'; commit: string; refs: string[] };

export interface HookOptions {
  signal: AbortSignal;
  onEvent(event: HookEvent): void;
}

/** `undefined` when no step applied. */
export type HookResult = RunResult | undefined;
