import type { Place } from '../system/problem.ts';
import type { Repo } from '../system/repo.ts';

export interface StaleWiring {
  place: Required<Place>;
  message: string;
  next: string;
}

/** The committed files that `init` would change. Empty in a repository that has no wiring. */
export async function findStaleWiring(_repo: Repo): Promise<StaleWiring[]> {
  return [];
}
