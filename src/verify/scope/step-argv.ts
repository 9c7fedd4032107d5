import { shellQuote } from '../../system/quote.ts';
import type { Task } from '../../tools/task.ts';
import type { PlannedStep } from '../events.ts';

/** The tasks as one shell command that starts in `cwd`. */
export function tasksCommand(tasks: readonly Task[], cwd: string): string {
  return tasks
    .map((task) => (task.cwd === cwd ? task.script.trim() : `(cd ${shellQuote(task.cwd)} && ${task.script})`))
    .join(' &&\n');
}

/** What a step runs, as an argument list: the tool's own when it is one call, else a shell's. */
export function stepArgv(step: PlannedStep): string[] {
  const [task, ...others] = step.tasks;
  if (task?.call && task.cwd === step.cwd && others.length === 0) return [...task.call.launcher, ...task.call.args];
  return ['sh', '-c', step.command];
}
