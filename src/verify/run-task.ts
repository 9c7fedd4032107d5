import { forgetOutputs, noteOutputs } from '../record/outputs.ts';
import type { Exports } from '../runner/exports.ts';
import type { Sighting } from '../runner/observe/sighting.ts';
import type { Ending } from '../runner/process-group.ts';
import { startTask, type Workplace } from '../runner/start-task.ts';
import type { TaskLog } from '../runner/task-log.ts';
import { describeError, errorCode, Problem } from '../system/problem.ts';
import type { Task } from '../tools/task.ts';
import type { WorkingTree } from '../tree/working.ts';
import { writesOutput } from './dependencies.ts';
import type { PlannedStep, StepResult } from './events.ts';
import type { Ledger } from './ledger.ts';
import { type Capture, captureObservation } from './reuse/capture.ts';
import { likelyReads } from './reuse/likely-reads.ts';
import { stoppingAtFirstFailure } from './reuse/narrow-parts.ts';
import { mergePartialRun, planPartialRun } from './reuse/partial.ts';
import type { TaskKey } from './reuse/passes.ts';

/** What the steps of one run share. */
export interface Run {
  ledger: Ledger;
  workplace: Workplace;
  /** The tree in the workplace's folder. */
  onDisk: WorkingTree;
  force: boolean;
  failFast: boolean;
  carryOn: boolean;
  isScoped: boolean;
  /** Tasks whose output a narrowed step has made in their place, by identity. */
  replaced: ReadonlySet<string>;
  signal: AbortSignal;
  /** What has failed, and whether a pass on record said otherwise. */
  failed: Map<string, { task: TaskKey; contradicts: boolean }>;
  /** By task key: the ignored inputs that changed while it ran. */
  unsteady: Map<string, { step: string; paths: string[] }>;
  /** What each task that has ended was seen to do. */
  sightings: { task: Task; read(): Sighting }[];
  /** By step id. */
  exports: Map<string, Exports>;
}

export type Verdict = Pick<StepResult, 'status' | 'reason' | 'partial'>;

export interface TaskSlot {
  step: PlannedStep;
  index: number;
  log: TaskLog;
  /** When the step's time is up, by `performance.now()`. */
  deadline: number;
  minutes: number;
}

const COMMAND_NOT_FOUND = 127;

/** Runs one task, or only those parts of it that have changed, and notes its pass with what it read. */
export async function runTask(slot: TaskSlot, run: Run): Promise<Verdict> {
  const { step, index } = slot;
  const { project, passes } = run.ledger;
  const task = step.tasks[index] as Task;
  const key = run.ledger.keysOf(step)[index] as TaskKey;
  const writes = writesOutput(step, index, project);
  const held = passes.holding(key);
  const startedAt = Date.now();
  const scoped = (run.isScoped && (!held || held.pass.scoped)) || undefined;
  const pass = (seen: string, at: number, ms: number): void =>
    passes.add(key, { at, ms, context: key.context, seen, scoped });
  const fail = (verdict: Verdict): Verdict => {
    if (verdict.status === 'failed')
      run.failed.set(key.key, { task: key, contradicts: run.force || held !== undefined });
    return verdict;
  };

  const partial = run.force || held || writes ? undefined : planPartialRun(task, key, passes, run.onDisk);
  if (partial) {
    const { verdict, sighting, endedAt } = await attemptTask(partial.task, slot, run);
    if (!sighting) return fail(verdict);
    const merged = mergePartialRun(partial, capture(sighting, slot, run, startedAt), key, passes);
    if (merged) {
      pass(passes.store.add(merged), endedAt, partial.earlier.pass.ms);
      return { ...verdict, partial: true };
    }
  }

  if (writes) forgetOutputs(project.repo, run.onDisk.root, key.identity);
  const { verdict, sighting, endedAt } = await attemptTask(task, slot, run);
  if (!sighting) return fail(verdict);
  const { observation } = capture(sighting, slot, run, startedAt);
  // Run again only for its output: the pass that later tasks' passes refer to still holds.
  const seen = held && !run.force ? held.pass.seen : passes.store.add(observation);
  if (writes) {
    const written = noteOutputs(project.repo, run.onDisk.root, { identity: key.identity, key: seen }, startedAt);
    if (!observation.areas) for (const path of written) passes.outputs.add(path.replace(/\/$/, ''));
  }
  pass(seen, endedAt, endedAt - startedAt);
  return verdict;
}

interface Attempt {
  verdict: Verdict;
  endedAt: number;
  /** Only of a pass. */
  sighting?: Sighting;
}

async function attemptTask(task: Task, slot: TaskSlot, run: Run): Promise<Attempt> {
  const { step, log } = slot;
  if (step.tasks.length > 1 || !step.tasks.includes(task))
    log.write(Buffer.from(`$ ${task.script.trim().slice(0, 200)}\n`));
  try {
    const { ending, exports, sighting } = await startTask(
      run.failFast ? stoppingAtFirstFailure(task) : task,
      run.workplace,
      {
        timeoutMs: slot.deadline - performance.now(),
        signal: run.signal,
        imported: new Map([...run.exports].filter(([id]) => step.imports.includes(id))),
        observe: true,
        onOutput: (chunk) => log.write(chunk),
      },
    );
    run.exports.set(step.id, merged(run.exports.get(step.id), exports));
    if (sighting) run.sightings.push({ task, read: sighting });
    const verdict = verdictOf(ending, slot.minutes);
    return { verdict, endedAt: Date.now(), sighting: verdict.status === 'passed' ? sighting?.() : undefined };
  } catch (error) {
    if (!(error instanceof Problem) && !errorCode(error)) throw error;
    return { verdict: { status: 'error', reason: describeError(error) }, endedAt: Date.now() };
  }
}

function capture(sighting: Sighting, { step, index }: TaskSlot, run: Run, startedAt: number): Capture {
  const { passes } = run.ledger;
  const key = run.ledger.keysOf(step)[index] as TaskKey;
  const workings = { repo: run.ledger.project.repo, onDisk: run.onDisk, outputs: passes.outputs, startedAt };
  const uses = step.inputs ? sighting.uses : [...sighting.uses, ...likelyReads(sighting, workings)];
  const captured = captureObservation(
    { ...sighting, uses, gap: gapOf(step) ?? sighting.gap },
    {
      onDisk: run.onDisk,
      local: passes.comparer.view,
      temporary: run.workplace.temporary,
      startedAt,
      isBuild: step.kind === 'build' || step.tasks[index]?.kind === 'build',
      isFollowed: index < step.tasks.length - 1 && !step.tasks[index]?.writes,
      outputs: passes.outputs,
      producers: new Map(
        key.producers.map((producer) => [
          producer.identity,
          run.replaced.has(producer.identity) ? undefined : passes.holding(producer),
        ]),
      ),
    },
  );
  run.unsteady.set(key.key, { step: step.id, paths: captured.unsteady });
  return captured;
}

/** Where the verdict rests on more than what the task itself reads. */
function gapOf(step: PlannedStep): string | undefined {
  if (step.inputs) return 'the `inputs` in the config';
  if (step.assertsCleanTree) return 'the check for a clean tree';
  return step.imports.length > 0 ? 'a value from an earlier step' : undefined;
}

function verdictOf(ending: Ending, minutes: number): Verdict {
  if ('code' in ending) {
    if (ending.code === 0) return { status: 'passed' };
    if (ending.code === COMMAND_NOT_FOUND)
      return { status: 'error', reason: 'a command that it calls is not installed' };
    return { status: 'failed', reason: `exit code ${ending.code}` };
  }
  if (ending.stopped === 'aborted') return { status: 'blocked', reason: 'stopped before its end' };
  if (ending.stopped === 'timeout') return { status: 'failed', reason: `timed out at its limit of ${minutes} min` };
  return { status: 'failed', reason: 'killed by a signal' };
}

function merged(earlier: Exports | undefined, later: Exports): Exports {
  return {
    env: { ...earlier?.env, ...later.env },
    path: [...later.path, ...(earlier?.path ?? [])],
    outputs: { ...earlier?.outputs, ...later.outputs },
  };
}
