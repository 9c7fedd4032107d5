import { shortList } from '../system/text.ts';
import type { PlannedStep, RunOptions, StepResult } from './events.ts';
import type { StepJob } from './jobs.ts';
import { runStep } from './run-step.ts';
import type { Run } from './run-task.ts';
import type { TreeGuard } from './tree-guard.ts';

/** Follows the jobs of one run as they start and end. */
export class Progress {
  readonly results = new Map<string, StepResult>();
  readonly #run: Run;
  readonly #guard: TreeGuard;
  readonly #options: RunOptions;
  readonly #stop: AbortController;
  /** The steps that ran since the tree was last looked at. */
  #unchecked: PlannedStep[] = [];
  #running = 0;

  constructor(run: Run, guard: TreeGuard, options: RunOptions, stop: AbortController) {
    this.#run = run;
    this.#guard = guard;
    this.#options = options;
    this.#stop = stop;
  }

  async runJob(job: StepJob): Promise<void> {
    const { step } = job;
    const blocker = this.#blockerOf(job);
    this.#running++;
    let result: StepResult = { id: step.id, status: 'blocked', ms: 0, reason: blocker };
    try {
      if (!blocker) result = await runStep(job, this.#run, () => this.#start(step));
    } catch (error) {
      this.#stop.abort();
      throw error;
    } finally {
      // While another step runs, its temporary files would look like changes.
      if (--this.#running === 0 && this.#unchecked.length > 0) result = await this.#withChanges(step, result);
    }
    if (this.#options.failFast && result.status === 'failed' && !result.allowedToFail) this.#stop.abort();
    this.end(step, result);
  }

  end(step: PlannedStep, result: StepResult): void {
    this.results.set(step.id, result);
    this.#options.onEvent?.({ type: 'step-ended', step, result });
  }

  #start(step: PlannedStep): void {
    this.#unchecked.push(step);
    this.#options.onEvent?.({ type: 'step-started', step });
  }

  #blockerOf({ needs }: StepJob): string | undefined {
    if (this.#run.signal.aborted) return 'not started';
    const unmet = needs
      .map((id) => this.results.get(id))
      .find((result) => result && !['passed', 'reused'].includes(result.status) && !result.allowedToFail);
    return unmet && `needs ${unmet.id}`;
  }

  async #withChanges(step: PlannedStep, result: StepResult): Promise<StepResult> {
    const ran = this.#unchecked.splice(0);
    const changed = await this.#guard.check(ran, this.#run.sightings.splice(0));
    if (changed.length === 0 || result.status !== 'passed' || ran.some((other) => other !== step)) return result;
    const cause = step.assertsCleanTree ? 'CI wants a clean tree after it, and it changed' : 'it changed';
    return { ...result, status: 'failed', reason: `${cause} ${shortList(changed)}` };
  }
}
