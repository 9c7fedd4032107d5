import type { Repo } from '../system/repo.ts';
import { type StateFile, stateFile } from '../system/state.ts';

/** By step id: how long its last whole run took, whether its last run failed, and whether it left anything. Used only to choose an order. */
export type Timings = Map<string, { ms?: number; failed: boolean; leaves?: boolean }>;

const timingsFile = (repo: Repo): StateFile<object> => stateFile(repo, 'cache/timings', 1);

export function readTimings(repo: Repo): Timings {
  return new Map(Object.entries(timingsFile(repo).read() ?? {}));
}

export function saveTimings(repo: Repo, timings: Timings): void {
  timingsFile(repo).tryWrite(Object.fromEntries(timings));
}
