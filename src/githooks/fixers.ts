import type { Caller } from '../runner/environment.ts';
import { startTask, type TaskOptions, type Workplace } from '../runner/start-task.ts';
import type { Task } from '../tools/task.ts';
import { fixerArguments } from '../tools/usage.ts';
import { isCall, withArguments } from '../verify/scope/with-arguments.ts';

/** The same call in the form that fixes; `undefined` when the tool has none. */
export function fixerOf(task: Task): Task | undefined {
  if (!isCall(task)) return undefined;
  const args = fixerArguments(task.call);
  return args && withArguments(task, args);
}

/**
 * Runs fixers one after another, formatters last. Their exit codes say nothing, since a linter that
 * fixes one finding still fails on the next. False when one was cut short, and may have left a file half written.
 */
export async function runFixers(
  fixers: readonly Task[],
  workplace: Workplace,
  caller: Caller,
  options: Pick<TaskOptions, 'signal' | 'imported'> = {},
): Promise<boolean> {
  for (const task of fixers.toSorted((a, b) => Number(a.kind === 'format') - Number(b.kind === 'format'))) {
    const { ending } = await startTask(task, workplace, caller, { ...options, onOutput() {} });
    if ('stopped' in ending || ending.code > 127) return false;
  }
  return true;
}
