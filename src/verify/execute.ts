import { availableParallelism } from 'node:os';
import { readRecord } from '../record/store.ts';
import { readTimings, saveTimings } from '../record/timings.ts';
import { rescueOverwritten } from '../runner/rescue.ts';
import { runJobs } from '../runner/schedule.ts';
import { createTemporaryFolder } from '../runner/start-task.ts';
import { digest } from '../system/hash.ts';
import { takeLock } from '../system/lock.ts';
import { Problem } from '../system/problem.ts';
import { shortList } from '../system/text.ts';
import { changedPaths } from '../tree/tree.ts';
import { type WorkingTree, workingTree } from '../tree/working.ts';
import type { PlannedStep, RunOptions } from './events.ts';
import { orderJobs } from './job-order.ts';
import { planJobs } from './jobs.ts';
import { Ledger } from './ledger.ts';
import { Progress } from './progress.ts';
import { runnableSteps, TreeChanged } from './project.ts';
import { recordRun } from './record-run.ts';
import { stoppingAtFirstFailure } from './reuse/narrow-parts.ts';
import { runsInPart } from './reuse/partial.ts';
import type { Outcome } from './run-steps.ts';
import type { Run } from './run-task.ts';
import { TreeGuard } from './tree-guard.ts';

/** `owedAgain` are steps whose ignored inputs another step has rewritten since. */
type Round = Outcome & { owedAgain: PlannedStep[] };

/** The part of `runSteps` that a run with nothing owed never loads. */
export async function execute(earlier: Ledger, steps: readonly PlannedStep[], options: RunOptions): Promise<Outcome> {
  const { project } = earlier;
  const { repo } = project;
  const folder = options.checkout ?? repo.root;
  if (process.env.AGENTGUARD_WORKSPACE === repo.root) {
    throw new Problem('a step calls `agentguard verify`, which would run that step again', {
      next: 'Excuse the step in the config with `skip`.',
    });
  }
  let hasWaited = false;
  const release = await takeLock(repo, 'lock', {
    signal: options.signal,
    onWait() {
      hasWaited = true;
      options.onEvent?.({ type: 'waiting' });
    },
  }).catch((error) => (options.signal?.aborted ? undefined : Promise.reject(error)));
  if (!release) return { steps: [], modified: [], interrupted: true };
  try {
    const working = await workingTree(repo);
    const rescued = rescueOverwritten(repo, working);
    if (rescued.size > 0) options.onEvent?.({ type: 'rescued', copies: [...rescued.values()] });
    const onDisk = options.checkout ? await workingTree(repo, folder) : working;
    const reopen = (): Promise<Ledger> => Ledger.open({ ...project, working });
    // A run that held the lock meanwhile may have passed these very steps.
    const isCurrent =
      working.id === earlier.passes.comparer.view.working.id &&
      digest(readRecord(repo)) === digest(earlier.record) &&
      !hasWaited;
    const { owedAgain, ...first } = await runInFolder(isCurrent ? earlier : await reopen(), onDisk, steps, options);
    if (owedAgain.length === 0) return first;
    const { owedAgain: _, ...second } = await runInFolder(await reopen(), onDisk, owedAgain, {
      ...options,
      force: false,
    });
    const latest = new Map(
      [...first.steps, ...second.steps.filter(({ status }) => status !== 'reused')].map((result) => [
        result.id,
        result,
      ]),
    );
    return { ...second, steps: [...latest.values()] };
  } finally {
    release();
  }
}

async function runInFolder(
  ledger: Ledger,
  onDisk: WorkingTree,
  steps: readonly PlannedStep[],
  options: RunOptions,
): Promise<Round> {
  const { project, inherited, userPath } = ledger;
  if (!options.checkout && onDisk.id !== project.tree.id) {
    throw new TreeChanged(`${shortList(changedPaths(project.tree, onDisk))} changed before the run could start`, {
      next: 'Run the command again.',
    });
  }
  const owed = steps.filter((step) => options.force || !ledger.hasPassed(step));
  const startedAt = Date.now();
  const timings = readTimings(project.repo);
  const failFast = options.failFast ?? false;
  const stopsEarly = (step: PlannedStep): boolean =>
    failFast && step.tasks.some((task) => stoppingAtFirstFailure(task) !== task);
  const partial = new Set(
    owed.filter((step) => stopsEarly(step) || (!options.force && runsInPart(step, ledger))).map(({ id }) => id),
  );
  const jobs = orderJobs(planJobs(project, steps, owed), timings, { failFast, partial });
  const stop = new AbortController();
  const guard = new TreeGuard(project.repo, onDisk);
  const temporary = createTemporaryFolder();
  const run: Run = {
    ledger,
    workplace: { folder: onDisk.root, root: project.repo.root, inherited, userPath, temporary: temporary.path },
    force: options.force ?? false,
    failFast,
    isScoped: options.extent === 'scoped',
    carryOn: options.carryOn ?? false,
    replaced: new Set(
      runnableSteps(project)
        .filter(({ id }) => steps.some((step) => step.id === id && step.narrowed))
        .flatMap((step) => ledger.keysOf(step).map(({ identity }) => identity)),
    ),
    signal: AbortSignal.any([stop.signal, ...(options.signal ? [options.signal] : [])]),
    onDisk,
    failed: new Map(),
    unsteady: new Map(),
    sightings: [],
    exports: new Map(),
  };
  const progress = new Progress(run, guard, options, stop);
  try {
    for (const step of steps) {
      if (!jobs.some((job) => job.step === step))
        progress.end(step, { id: step.id, status: 'reused', ms: 0, narrowed: step.narrowed });
    }
    await runJobs(jobs, availableParallelism(), (job) => progress.runJob(job));
  } finally {
    guard.close();
    temporary.remove();
  }

  const order = [...new Set([...project.registry.steps, ...steps].map(({ id }) => id))];
  const results = order.flatMap((id) => progress.results.get(id) ?? []);
  const interrupted = options.signal?.aborted ?? false;
  const isSound = !interrupted && guard.modified.length === 0 && !guard.doubt;
  for (const { id, status, ms, narrowed, partial: inPart } of results) {
    if (status !== 'passed' && status !== 'failed') continue;
    const isWhole = status === 'passed' && !narrowed && !inPart;
    timings.set(id, { ms: isWhole ? ms : timings.get(id)?.ms, failed: status === 'failed' });
  }
  saveTimings(project.repo, timings);
  const { doubt, owedAgain } = await recordRun(run, steps, results, { isSound, startedAt });
  return { steps: results, modified: guard.modified, interrupted, notRecorded: doubt ?? guard.doubt, owedAgain };
}
