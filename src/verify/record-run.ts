import { saveOutputsSeen } from '../record/observed/outputs-seen.ts';
import { type Pass, type PassRecord, updateRecord } from '../record/store.ts';
import { digest } from '../system/hash.ts';
import { isUnderAny } from '../system/paths.ts';
import { ignoredOnDisk } from '../tree/ignored.ts';
import { saveTree } from '../tree/saved.ts';
import type { PlannedStep, StepResult } from './events.ts';
import { Ledger } from './ledger.ts';
import { runnableSteps } from './project.ts';
import { DEPENDENCY, isBornSince } from './reuse/own-writes.ts';
import type { Run } from './run-task.ts';

export interface Recorded {
  /** Why the passes cannot stand after all. */
  doubt?: string;
  /** Steps whose passes no longer hold, now that the others have run. */
  owedAgain: PlannedStep[];
}

/** Strikes what failed, and when the run is sound adds what passed. */
export async function recordRun(
  run: Run,
  requested: readonly PlannedStep[],
  results: readonly StepResult[],
  { isSound, startedAt }: { isSound: boolean; startedAt: number },
): Promise<Recorded> {
  const before = run.ledger;
  const { repo, tree } = before.project;
  const steps = [...new Set<PlannedStep>([...runnableSteps(before.project), ...requested])];
  noteLeftovers(run, startedAt);
  // Keyed anew, as a first run may have written a lockfile that Git ignores.
  const after = await Ledger.open(before.project);
  const doubt = isSound ? doubtBetween(before, after, steps) : undefined;
  const passes = isSound && !doubt ? newPasses(run, after, steps) : new Map<string, Pass>();
  if (passes.size > 0) saveTree(repo, tree);
  before.passes.store.save([...passes.values()].map(({ seen }) => seen));

  const apply = (record: PassRecord): void => {
    for (const [key, pass] of Object.entries(record.passes)) if (isStruck(key, pass, run)) delete record.passes[key];
    for (const [key, pass] of passes) record.passes[key] = pass;
  };
  apply(after.record);
  const record = updateRecord(repo, (stored) => {
    apply(stored);
    for (const step of passes.size > 0 ? runnableSteps(before.project).filter((each) => after.hasPassed(each)) : []) {
      const ran = results.some(({ id, status, narrowed }) => id === step.id && status === 'passed' && !narrowed);
      if (ran || stored.steps[step.id]?.tree !== tree.id)
        stored.steps[step.id] = { tree: tree.id, status: ran ? 'passed' : 'reused' };
    }
  });
  after.passes.store.prune(Object.values(record.passes).map(({ seen }) => seen));

  const statusOf = (step: PlannedStep): string | undefined => results.find(({ id }) => id === step.id)?.status;
  const isAllWell =
    isSound &&
    !doubt &&
    run.replaced.size === 0 &&
    requested.every((step) => step.continueOnError || ['passed', 'reused'].includes(statusOf(step) ?? ''));
  const lapsed = isAllWell ? requested.filter((step) => statusOf(step) !== 'failed' && !after.hasPassed(step)) : [];
  const unsteady = [...run.unsteady.keys()].map((key) => unsteadiness(run, key)).find(Boolean);
  const late = unsteady ?? (lapsed[0] && `an ignored file that ${lapsed[0].id} reads changed during the run`);
  return { doubt: doubt ?? late, owedAgain: unsteady ? [] : lapsed };
}

/** Known only once all steps have ended: a change by one of them is no reason to doubt the run. */
function unsteadiness({ unsteady, ledger }: Run, key: string): string | undefined {
  const task = unsteady.get(key);
  const path = task?.paths.find((each) => !isUnderAny(each, ledger.passes.outputs));
  return path && `${path} changed while ${task?.step} ran`;
}

/** A failure where a pass was on record shows that the inputs miss something, so no pass of that task is trusted. */
function isStruck(key: string, pass: Pass, { failed }: Run): boolean {
  return (
    failed.has(key) ||
    [...failed.values()].some(({ task, contradicts }) => contradicts && task.context === pass?.context)
  );
}

function newPasses(run: Run, after: Ledger, steps: readonly PlannedStep[]): Map<string, Pass> {
  const passes = new Map<string, Pass>();
  for (const step of steps) {
    for (const [index, task] of run.ledger.keysOf(step).entries()) {
      const pass = run.ledger.passes.fresh.get(task.key);
      const { key, context } = after.keysOf(step)[index] ?? task;
      if (pass && !run.failed.has(task.key) && !unsteadiness(run, task.key)) passes.set(key, { ...pass, context });
    }
  }
  return passes;
}

/** What programs that cannot be observed leave behind, such as their caches, must not make other steps owed. */
function noteLeftovers({ ledger, onDisk }: Run, startedAt: number): void {
  const { project, passes } = ledger;
  const writesUnseen = [...passes.fresh.values()].some(({ seen }) => !passes.store.head(seen)?.areas);
  for (const found of writesUnseen ? ignoredOnDisk(project.repo, onDisk.root) : []) {
    const path = found.replace(/\/$/, '');
    if (!DEPENDENCY.test(path) && isBornSince(`${onDisk.root}/${path}`, startedAt)) passes.outputs.add(path);
  }
  saveOutputsSeen(project.repo, passes.outputs);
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
