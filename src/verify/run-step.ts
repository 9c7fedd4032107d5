import { outputState } from '../record/outputs.ts';
import { DEFAULT_TIMEOUT_MINUTES } from '../runner/start-task.ts';
import { TaskLog } from '../runner/task-log.ts';
import { isRunForOutput, writesOutput } from './dependencies.ts';
import type { StepResult } from './events.ts';
import type { StepJob } from './jobs.ts';
import { rerunCommand } from './rerun.ts';
import type { TaskKey } from './reuse/passes.ts';
import { type Run, runTask, type Verdict } from './run-task.ts';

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
      const outcome = await runTask({ step, index, log, deadline: startedAt + minutes * 60_000, minutes }, run);
      if (verdict.status === 'reused' || verdict.status === 'passed') verdict = outcome;
      // A scoped run reports every failure, but what follows a failed build would only repeat it.
      if (outcome.status !== 'passed' && (!run.carryOn || task.writes || outcome.status !== 'failed')) break;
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
    ...(hasFault && faultDetails(job, log, run)),
  };
}

function mustRun(job: StepJob, index: number, run: Run): boolean {
  const { project, passes } = run.ledger;
  const keys = run.ledger.keysOf(job.step);
  const isOwed = (task: TaskKey): boolean => !passes.fresh.has(task.key) && (run.force || !passes.holding(task));
  const own = keys[index] as TaskKey;
  if (job.exportsNeeded) return true;
  if (!writesOutput(job.step, index, project)) return !job.outputOnly && isOwed(own);
  if (isOwed(own)) return true;
  const isNeededHere = keys.slice(index + 1).some(isOwed);
  if (!isNeededHere && !job.outputNeeded) return false;
  const writer = { identity: own.identity, key: passes.holding(own)?.pass.seen ?? '' };
  const state = outputState(project.repo, run.onDisk.root, writer);
  // A build's output may lie where we do not look. A check that might write, and left nothing, has none.
  return state === 'gone' || (state === 'none' && (isNeededHere || isRunForOutput(job.step, project)));
}

function faultDetails({ step }: StepJob, log: TaskLog | undefined, run: Run): Partial<StepResult> {
  const imported = new Map([...run.exports].filter(([id]) => step.imports.includes(id)));
  return {
    tail: log?.tail(),
    clues: log?.clues(),
    command: step.command,
    rerun: rerunCommand(run.ledger.project.repo, step, imported),
    allowedToFail: step.continueOnError || undefined,
  };
}
