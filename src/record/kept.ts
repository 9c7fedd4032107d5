// The ignored files that the config's `keep` brings into the room.
import { statSync } from 'node:fs';
import { join, relative } from 'node:path';
import picomatch from 'picomatch';
import { attempt } from '../system/attempt.ts';
import { globMatcher } from '../system/globs.ts';
import { digest } from '../system/hash.ts';
import { type Repo, STATE_FOLDER } from '../system/repo.ts';
import { ignoredOnDisk } from '../tree/ignored.ts';
import type { Layer } from '../tree/layers.ts';
import { filesUnder } from './stamp.ts';

export interface Kept extends Layer {
  /** Each file's absolute path, by the id that the layer gives it. */
  sources: Map<string, string>;
}

/** They may be large, so their times stand for their content. */
export function keptFiles(repo: Repo, globs: readonly string[]): Kept {
  const matches = globMatcher(globs);
  const starts = globs.filter((glob) => glob[0] !== '!').map((glob) => picomatch.scan(glob.replace(/^\.?\//, '')).base);
  const mayMatch = (path: string): boolean =>
    !/(^|\/)node_modules\/$/.test(path) &&
    !path.startsWith(`${STATE_FOLDER}/`) &&
    starts.some((start) => path.startsWith(start) || start.startsWith(path));
  const changes = new Map<string, string>();
  const sources = new Map<string, string>();
  for (const ignored of ignoredOnDisk(repo).filter(mayMatch)) {
    for (const file of filesUnder(join(repo.root, ignored.replace(/\/$/, '')), ['node_modules', '.git'])) {
      const path = relative(repo.root, file);
      const stats = matches(path) ? attempt(() => statSync(file)) : undefined;
      if (!stats?.isFile()) continue;
      const id = digest(path, stats.size, stats.ino, stats.ctimeMs);
      changes.set(path, `100${stats.mode & 0o100 ? 755 : 644} ${id}`);
      sources.set(id, file);
    }
  }
  return { id: digest([...changes]), changes: () => changes, sources };
}
