import type { Repo } from '../../system/repo.ts';
import { type StateFile, stateFile } from '../../system/state.ts';

const MAX_OUTPUTS = 20_000;

const outputsFile = (repo: Repo): StateFile<string[]> => stateFile(repo, 'cache/written', 1);

/** The ignored paths that steps have been seen to write. They come and go without making other steps owed. */
export function readOutputsSeen(repo: Repo): Set<string> {
  const stored = outputsFile(repo).read();
  return new Set(Array.isArray(stored) ? stored : []);
}

export function saveOutputsSeen(repo: Repo, outputs: ReadonlySet<string>): void {
  outputsFile(repo).tryWrite([...outputs].slice(-MAX_OUTPUTS));
}
