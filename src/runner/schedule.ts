import { Problem } from '../system/problem.ts';

export interface Job {
  id: string;
  /** Starts only after these have ended. Ids that are not in the schedule count as ended. */
  waitsFor: readonly string[];
  /** Overlaps no other job. */
  alone: boolean;
}

/** The first of `pending` that may start now. */
function nextJob<J extends Job>(pending: readonly J[], running: readonly J[], slots: number): J | undefined {
  if (running.length >= slots || running.some((job) => job.alone)) return undefined;
  const open = new Set([...pending, ...running].map((job) => job.id));
  return pending.find((job) => job.waitsFor.every((id) => !open.has(id)) && !(job.alone && running.length > 0));
}

/** Runs `jobs`, earliest first, at most `slots` at a time. If `run` throws, it waits for the others and rethrows. */
export async function runJobs<J extends Job>(
  jobs: readonly J[],
  slots: number,
  run: (job: J) => Promise<void>,
): Promise<void> {
  const pending = [...jobs];
  const running = new Map<J, Promise<unknown>>();
  try {
    while (pending.length > 0 || running.size > 0) {
      const job = nextJob(pending, [...running.keys()], slots);
      if (job) {
        pending.splice(pending.indexOf(job), 1);
        running.set(
          job,
          run(job).then(() => running.delete(job)),
        );
      } else if (running.size > 0) {
        await Promise.race(running.values());
      } else {
        const ids = pending.map(({ id }) => id).join(', ');
        throw new Problem(`these steps wait for each other: ${ids}`, { next: 'Check `after` in the config.' });
      }
    }
  } finally {
    await Promise.allSettled(running.values());
  }
}
