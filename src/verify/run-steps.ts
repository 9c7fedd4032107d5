import { hasScopedPasses } from '../record/store.ts';
import type { NotChecked, PlannedStep, RunOptions, RunResult } from './events.ts';
import { Ledger } from './ledger.ts';
import { preflight } from './preflight.ts';
import type { Project } from './project.ts';

/** What a run found out, before the facts that every run shares are added. */
export type Outcome = Pick<RunResult, 'steps' | 'modified' | 'interrupted' | 'notRecorded'>;

/** Runs those of `steps` that have not passed on the project's content, and records what passes. */
export async function runSteps(
  project: Project,
  steps: readonly PlannedStep[],
  options: RunOptions = {},
): Promise<RunResult> {
  const startedAt = Date.now();
  const ledger = await Ledger.open(project);
  await preflight(ledger, steps);
  const nothingOwed = !options.force && steps.every((step) => ledger.hasPassed(step));
  const outcome: Outcome = nothingOwed
    ? {
        steps: steps.map(({ id, narrowed }) => ({ id, status: 'reused', ms: 0, narrowed })),
        modified: [],
        interrupted: false,
      }
    : await (await import('./execute.ts')).execute(ledger, steps, options);
  if (options.extent === 'full' && !outcome.interrupted) {
    const now = nothingOwed ? ledger : hasScopedPasses(project.repo) && (await Ledger.open(project));
    const scoped = now ? steps.flatMap((step) => now.scopedPassesOf(step)) : [];
    if (scoped.length > 0) await (await import('./adopt-passes.ts')).adoptPasses(project.repo, scoped, options.signal);
  }

  const passed = outcome.steps.every(
    ({ status, allowedToFail }) => allowedToFail || ['passed', 'reused'].includes(status),
  );
  const ok = passed && outcome.modified.length === 0 && !outcome.interrupted;
  return {
    ok,
    recorded:
      ok &&
      !outcome.notRecorded &&
      steps.length > 0 &&
      options.extent !== 'scoped' &&
      !steps.some((step) => step.narrowed),
    ...outcome,
    notChecked: notCheckedIn(project),
    blindSpots: project.config.blindSpots ?? [],
    withheld: ledger.inherited.withheld,
    ms: Date.now() - startedAt,
  };
}

/** The checks of CI's that do not run here. */
export function notCheckedIn({ registry }: Project): NotChecked[] {
  return registry.steps.flatMap(({ id, decision, unchecked, command, reason, approvable }) =>
    decision === 'undecided' || (decision === 'skip' && unchecked) ? { id, decision, command, reason, approvable } : [],
  );
}
