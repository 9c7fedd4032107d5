import { forgetOutputs, noteOutputs, outputsAreIntact } from '../record/outputs.ts';
import type { Pass } from '../record/store.ts';
import type { Task } from '../registry/step.ts';
import type { Exports } from '../runner/exports.ts';
import type { Ending } from '../runner/process-group.ts';
import { DEFAULT_TIMEOUT_MINUTES, startTask, type Workplace } from '../runner/start-task.ts';
import { TaskLog } from '../runner/task-log.ts';
import { describeError, errorCode, Problem } from '../system/problem.ts';
import { shellQuote } from '../system/quote.ts';
import { writesOutput } from './dependencies.ts';
import type { StepResult } from './events.ts';
import type { StepJob } from './jobs.ts';
import type { Ledger, TaskKey } from './ledger.ts';

/** What the steps of one run share. */
export interface Run {
  ledger: Ledger;
  workplace: Workplace;
  force: boolean;
  signal: AbortSignal;
  /** By task key: what this run has seen pass, and fail. */
  passed: Map<string, Pass>;
  failed: Set<string>;
  /** By step id. */
  exports: Map<string, Exports>;
}

type Verdict = Pick<StepResult, 'status' | 'reason'>;

const COMMAND_NOT_FOUND = 127;

/** Runs the tasks of a step that have no pass, or whose output is needed and gone. */
export async function runStep(job: StepJob, run: Run, onStart: () => void): Promise<StepResult> {
  const { step } = job;
  const startedAt = performance.now();
  const minutes = step.timeoutMinutes ?? DEFAULT_TIMEOUT_MINUTES;
  let log: TaskLog | undefined;
  let verdict: Verdict = { status: 'reused' };
  try {
    for (const [index, task] of step.tasks.entries()) {
      if (!mustRun(job, index, run)) continue;
      if (!log) onStart();
      log ??= new TaskLog(run.ledger.project.repo, step.id);
      const timeoutMs = minutes * 60_000 - (performance.now() - startedAt);
      const outcome = await runTask(job, index, task, run, { log, timeoutMs, minutes });
      if (verdict.status === 'reused' || verdict.status === 'passed') verdict = outcome;
      // A scoped run reports every failure, but what follows a failed build would only repeat it.
      if (outcome.status !== 'passed' && (!step.narrowed || task.writes || outcome.status !== 'failed')) break;
    }
  } finally {
    log?.close();
  }
  const hasFault = verdict.status === 'failed' || verdict.status === 'error';
  return {
    id: step.id,
    ...verdict,
    ms: log ? Math.round(performance.now() - startedAt) : 0,
    log: log?.path,
    narrowed: step.narrowed,
    ...(hasFault && { tail: log?.tail(), rerun: rerunCommand(job), allowedToFail: step.continueOnError || undefined }),
  };
}

function mustRun(job: StepJob, index: number, run: Run): boolean {
  const { project, record } = run.ledger;
  const keys = run.ledger.keysOf(job.step);
  const isOwed = ({ key }: TaskKey): boolean => !run.passed.has(key) && (run.force || !record.passes[key]);
  const own = keys[index] as TaskKey;
  if (job.exportsNeeded) return true;
  if (!writesOutput(job.step, index, project)) return !job.outputOnly && isOwed(own);
  if (isOwed(own)) return true;
  const isNeeded = job.outputNeeded || keys.slice(index + 1).some(isOwed);
  return isNeeded && !outputsAreIntact(project.repo, run.workplace.folder, own);
}

async function runTask(
  { step }: StepJob,
  index: number,
  task: Task,
  run: Run,
  { log, timeoutMs, minutes }: { log: TaskLog; timeoutMs: number; minutes: number },
): Promise<Verdict> {
  const { project } = run.ledger;
  const own = run.ledger.keysOf(step)[index] as TaskKey;
  const writes = writesOutput(step, index, project);
  const imported = new Map([...run.exports].filter(([id]) => step.imports.includes(id)));
  const startedAt = Date.now();
  if (writes) forgetOutputs(project.repo, run.workplace.folder, own);
  if (step.tasks.length > 1) log.write(Buffer.from(`$ ${task.script.trim().slice(0, 200)}\n`));
  let verdict: Verdict;
  try {
    const onOutput = (chunk: Buffer): void => log.write(chunk);
    const { ending, exports } = await startTask(task, run.workplace, {
      timeoutMs,
      signal: run.signal,
      imported,
      onOutput,
    });
    run.exports.set(step.id, merged(run.exports.get(step.id), exports));
    verdict = verdictOf(ending, minutes);
  } catch (error) {
    if (!(error instanceof Problem) && !errorCode(error)) throw error;
    verdict = { status: 'error', reason: describeError(error) };
  }
  if (verdict.status === 'failed') run.failed.add(own.key);
  if (verdict.status === 'passed') {
    run.passed.set(own.key, { at: Date.now(), ms: Date.now() - startedAt });
    if (writes) noteOutputs(project.repo, run.workplace.folder, own, startedAt);
  }
  return verdict;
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

function rerunCommand({ step }: StepJob): string {
  const command = step.command.trim();
  return step.cwd === '.' ? command : `cd ${shellQuote(step.cwd)} && ${command}`;
}
