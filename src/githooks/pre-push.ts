import { pushedPaths } from './changed-paths.ts';
import type { HookOptions, HookResult } from './events.ts';
import type { OwedPush } from './owed.ts';
import { runOnContent } from './run-on-content.ts';
import { pushSteps } from './select.ts';

export async function prePush(owed: OwedPush, options: HookOptions): Promise<HookResult> {
  let changed: string[] | undefined;
  const steps = pushSteps(owed, () => {
    changed ??= pushedPaths(owed);
    return changed;
  });
  if (steps.length === 0) return undefined;
  options.onEvent({ type: 'checking-push', commit: owed.commit, refs: owed.refs.map(({ ref }) => ref) });
  return runOnContent(owed, steps, options);
}
