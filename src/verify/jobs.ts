import type { Job } from '../runner/schedule.ts';
import { ancestorsOf, leavesOutput } from './dependencies.ts';
import type { PlannedStep } from './events.ts';
import { type Project, runnableSteps } from './project.ts';

export interface StepJob extends Job {
  step: PlannedStep;
  /** It was not asked for, and runs only as far as a later step needs its output. */
  outputOnly: boolean;
  /** A later job needs what it writes. */
  outputNeeded: boolean;
  /** A later job needs what it exports, which no record keeps. */
  exportsNeeded: boolean;
  /** If one of these does not pass, it is blocked. */
  needs: string[];
}

/** The owed steps, and the earlier ones whose output they need, each with what it must wait for. */
export function planJobs(project: Project, requested: readonly PlannedStep[], owed: readonly PlannedStep[]): StepJob[] {
  const byId = new Map<string, PlannedStep>([...runnableSteps(project), ...requested].map((step) => [step.id, step]));
  const all = [...byId.values()];
  const chosen = new Set(owed);
  const exporting = new Set<string>();
  const producing = new Set<string>();
  for (const step of chosen) {
    for (const earlier of ancestorsOf(step, all)) {
      if (step.imports.includes(earlier.id)) exporting.add(earlier.id);
      if (leavesOutput(earlier, project)) producing.add(earlier.id);
      if (exporting.has(earlier.id) || producing.has(earlier.id)) chosen.add(earlier);
    }
  }

  const ordered = inDependencyOrder(all).filter((step) => chosen.has(step));
  const usesOutput = (step: PlannedStep): boolean => ancestorsOf(step, all).some(({ id }) => producing.has(id));
  return ordered.map((step, position) => {
    const needs = ancestorsOf(step, all).map(({ id }) => id);
    const alone = step.assertsCleanTree || leavesOutput(step, project);
    // A writer keeps CI's order in its job, and must not replace output that an earlier step has yet to read.
    const ahead = ordered.slice(0, position).filter((other) => alone && (inSameJob(step, other) || usesOutput(other)));
    return {
      id: step.id,
      step,
      needs: needs.filter((id) => !step.narrowed || producing.has(id) || exporting.has(id)),
      waitsFor: [...needs, ...ahead.map(({ id }) => id)],
      alone,
      outputOnly: !requested.includes(step),
      outputNeeded: producing.has(step.id),
      exportsNeeded: exporting.has(step.id),
    };
  });
}

function inSameJob(a: PlannedStep, b: PlannedStep): boolean {
  return a.workflow === b.workflow && a.job === b.job;
}

/** CI's order, except that config's `after` may pull a step ahead. */
function inDependencyOrder(steps: readonly PlannedStep[]): PlannedStep[] {
  const seen = new Set<PlannedStep>();
  const ordered: PlannedStep[] = [];
  const visit = (step: PlannedStep): void => {
    if (seen.has(step)) return;
    seen.add(step);
    for (const earlier of steps) if (step.after.includes(earlier.id)) visit(earlier);
    ordered.push(step);
  };
  steps.forEach(visit);
  return ordered;
}
