import type { Step } from '../registry/step.ts';
import type { Task } from '../tools/task.ts';
import type { Project } from './project.ts';

/** Every step that `step` comes after, directly or not, in the registry's order. */
export function ancestorsOf(step: Step, steps: readonly Step[]): Step[] {
  const ids = new Set(step.after);
  for (const id of ids) for (const earlier of steps.find((other) => other.id === id)?.after ?? []) ids.add(earlier);
  return steps.filter(({ id }) => ids.has(id) && id !== step.id);
}

/** Such as `cp .env.ci .env`. Nothing says who reads its files, so every later task of its job needs it. */
export function isPreparation({ kind, writes }: Task): boolean {
  return kind === 'setup' && writes;
}

/** Whether later steps may use what it leaves behind. Config's `after` says so of a step that we cannot tell it of. */
export function leavesOutput(step: Step, { config }: Project): boolean {
  return (
    step.tasks.some((task) => task.writes) || Object.values(config.steps ?? {}).some((s) => s.after?.includes(step.id))
  );
}
