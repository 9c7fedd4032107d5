import { type Pass, updateRecord } from '../record/store.ts';
import { digest } from '../system/hash.ts';
import { saveTree } from '../tree/saved.ts';
import type { PlannedStep, StepResult } from './events.ts';
import { Ledger } from './ledger.ts';
import { runnableSteps } from './project.ts';
import type { Run } from './run-step.ts';

/**
 * Strikes what failed, and when the run is sound adds what passed. Gives the reason when it finds that the passes
 * cannot stand after all.
 */
export async function recordRun(
  run: Run,
  requested: readonly PlannedStep[],
  results: readonly StepResult[],
  isSound: boolean,
): Promise<string | undefined> {
  const before = run.ledger;
  const { repo, tree } = before.project;
  const steps = [...new Set<PlannedStep>([...runnableSteps(before.project), ...requested])];
  // Keyed anew, as a first run may have written a lockfile that Git ignores.
  const after = await Ledger.open(before.project);
  const doubt = isSound ? doubtBetween(before, after, steps) : undefined;
  const passes = new Map<string, Pass>();
  for (const step of isSound && !doubt ? steps : []) {
    for (const [index, { key }] of before.keysOf(step).entries()) {
      const pass = run.passed.get(key);
      if (pass && !run.failed.has(key)) passes.set(after.keysOf(step)[index]?.key ?? key, pass);
    }
  }

  if (passes.size > 0) saveTree(repo, tree);
  updateRecord(repo, (record) => {
    for (const key of run.failed) delete record.passes[key];
    for (const [key, pass] of passes) record.passes[key] = pass;
    for (const step of passes.size > 0 ? runnableSteps(before.project) : []) {
      if (!after.keysOf(step).every(({ key }) => record.passes[key])) continue;
      const ran = results.some(({ id, status, narrowed }) => id === step.id && status === 'passed' && !narrowed);
      if (ran || record.steps[step.id]?.tree !== tree.id)
        record.steps[step.id] = { tree: tree.id, status: ran ? 'passed' : 'reused' };
    }
  });
  return doubt;
}

function doubtBetween(before: Ledger, after: Ledger, steps: readonly PlannedStep[]): string | undefined {
  const kept = before.surroundings.lockfiles.every((lockfile) => after.surroundings.lockfiles.includes(lockfile));
  if (!kept || before.surroundings.digest !== after.surroundings.digest) {
    return 'installed packages or ignored settings changed during the run';
  }
  const machine = (ledger: Ledger): string =>
    digest(steps.flatMap((step) => step.tasks).map((task) => ledger.settingOf(task)));
  return machine(before) === machine(after) ? undefined : 'a tool or the Git history changed during the run';
}
