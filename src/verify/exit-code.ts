import type { RunResult } from './events.ts';

/** 0 passed, 1 failed, 2 could not check, 130 interrupted. With `strict`, a check that was left out makes it 2. */
export function exitCodeOf({ ok, complete, interrupted, steps }: RunResult, { strict = false } = {}): 0 | 1 | 2 | 130 {
  if (interrupted) return 130;
  if (ok) return strict && !complete ? 2 : 0;
  return steps.some((step) => step.status === 'failed' && !step.allowedToFail) ? 1 : 2;
}
