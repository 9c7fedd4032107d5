import type { Timings } from '../record/timings.ts';
import type { Kind } from '../tools/kind.ts';
import type { StepJob } from './jobs.ts';

/** For a step that has never run here. Only their order matters. */
const USUAL_MS: Partial<Record<Kind, number>> = {
  format: 2000,
  typecheck: 4000,
  lint: 6000,
  build: 8000,
  test: 10_000,
};
const PARTIAL_SHARE = 0.25;

export interface OrderOptions {
  failFast: boolean;
  /** The steps of which only some files, tests or packages will run, or that stop at their first failure. */
  partial: ReadonlySet<string>;
}

/**
 * What failed last comes first. Then the head of the longest chain, which ends the run soonest; or, when the first
 * failure ends the run, what gives a verdict soonest.
 */
export function orderJobs(jobs: readonly StepJob[], timings: Timings, { failFast, partial }: OrderOptions): StepJob[] {
  const ownMs = (job: StepJob): number =>
    (timings.get(job.id)?.ms ?? USUAL_MS[job.step.kind] ?? 5000) * (partial.has(job.id) ? PARTIAL_SHARE : 1);
  const chains = new Map<string, { ms: number; failed: boolean }>();
  // `jobs` come in dependency order, so those that wait for a job have been seen before it.
  for (const job of jobs.toReversed()) {
    const later = jobs.filter(({ waitsFor }) => waitsFor.includes(job.id));
    const ms = ownMs(job) + Math.max(0, ...later.map(({ id }) => chains.get(id)?.ms ?? 0));
    const leadsToFailure = later.some(({ id, needs }) => needs.includes(job.id) && chains.get(id)?.failed);
    chains.set(job.id, { ms, failed: timings.get(job.id)?.failed === true || leadsToFailure });
  }
  const rank = (job: StepJob): number => (failFast ? ownMs(job) : -(chains.get(job.id)?.ms ?? 0));
  const failed = (job: StepJob): number => Number(chains.get(job.id)?.failed);
  return jobs.toSorted((a, b) => failed(b) - failed(a) || rank(a) - rank(b));
}
