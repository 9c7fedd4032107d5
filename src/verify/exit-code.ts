import type { RunResult } from './events.ts';

/** 0 passed, 1 failed, 2 could not check, 130 interrupted. */
export function exitCodeOf({ ok, interrupted, steps }: RunResult): 0 | 1 | 2 | 130 {
  if (interrupted) return 130;
  if (ok) return 0;
  return steps.some((step) => step.status === 'failed' && !step.allowedToFail) ? 1 : 2;
}
