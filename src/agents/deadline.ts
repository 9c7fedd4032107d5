import { Problem } from '../system/problem.ts';

/** How long a hook may read the repository. Every client is given more, so that the reason can still be shown. */
export const READ_LIMIT_MS = 15_000;
/** How long `gate.run` may run the checks. */
export const RUN_LIMIT_MS = 520_000;
/** The time-outs in the clients' settings. */
export const HOOK_TIMEOUT_SECONDS = { usual: 40, turnEnd: 600 } as const;

/** Gives up waiting for `work`, which goes on until the process ends. */
export async function inTime<Result>(what: string, work: () => Promise<Result>): Promise<Result> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<never>((_, reject) => {
    const giveUp = (): void => reject(new Problem(`${what} took longer than ${READ_LIMIT_MS / 1000} s`));
    timer = setTimeout(giveUp, READ_LIMIT_MS);
  });
  try {
    return await Promise.race([late, work()]);
  } finally {
    clearTimeout(timer);
  }
}
