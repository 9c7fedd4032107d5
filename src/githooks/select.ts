import type { Config } from '../config/load.ts';
import type { Step } from '../registry/step.ts';
import { globMatcher } from '../system/globs.ts';
import type { Task } from '../tools/task.ts';
import type { Tree } from '../tree/tree.ts';
import type { PlannedStep } from '../verify/events.ts';
import { narrowTask } from '../verify/scope/narrow-task.ts';

/** What a commit changes. */
export interface StagedPaths {
  /** Every path that differs from HEAD. */
  changed: string[];
  /** Those that the author wrote: in a merge, not the ones taken from the other side. */
  own: string[];
}

/** Not a tool that judges commits, such as commitlint: it would see one too few. */
function quickTasks(step: Step): Task[] {
  const isQuick = (kind: string): boolean => ['format', 'lint', 'typecheck'].includes(kind);
  // The repository's own program is of no known kind, and goes by the name of its step.
  return step.tasks.filter(
    ({ kind, readsHistory, call }) => isQuick(kind === 'check' ? step.kind : kind) && !(readsHistory && call),
  );
}

function isWanted(step: Step, config: Config, changed: () => readonly string[]): boolean {
  const { hook, when } = config.steps?.[step.id] ?? {};
  return hook !== 'none' && (!when || changed().some(globMatcher(when)));
}

export function runsBeforeCommit(step: Step, config: Config): boolean {
  const hook = config.steps?.[step.id]?.hook;
  return hook ? hook === 'pre-commit' : quickTasks(step).length > 0;
}

/** Formatters and linters on the staged files, the type check, and whole the steps that config moves here. */
export function commitSteps(owed: readonly Step[], config: Config, staged: StagedPaths, tree: Tree): PlannedStep[] {
  return owed.flatMap((step): PlannedStep[] => {
    if (!runsBeforeCommit(step, config) || !isWanted(step, config, () => staged.changed)) return [];
    if (config.steps?.[step.id]?.hook) return [step];
    const quick = quickTasks(step);
    const onStaged = new Map(
      quick.map((task) => [task, (task.kind !== 'typecheck' && narrowTask(task, staged.own, tree)) || [task]]),
    );
    const last = step.tasks.findLastIndex((task) => onStaged.get(task)?.length);
    if (last === -1) return [];
    // What comes before a quick check may prepare it.
    const tasks = step.tasks
      .slice(0, last + 1)
      .flatMap((task) => onStaged.get(task) ?? (task.kind === 'test' ? [] : task));
    const isWhole = tasks.length === step.tasks.length && tasks.every((task, index) => task === step.tasks[index]);
    // CI may build first, but a formatter that is given source files needs no build.
    const after = tasks.every(({ kind }) => kind === 'format') ? step.imports : step.after;
    return [isWhole ? step : { ...step, tasks, after, narrowed: true }];
  });
}

export function pushSteps(owed: readonly Step[], config: Config, changed: () => readonly string[]): Step[] {
  return owed.filter((step) => isWanted(step, config, changed));
}
