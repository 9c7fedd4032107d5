import { constants, copyFileSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { digest } from '../system/hash.ts';
import { type Repo, STATE_FOLDER } from '../system/repo.ts';
import { type StateFile, stateFile, withStatePath } from '../system/state.ts';
import { KEPT_FOLDER } from '../tree/content.ts';
import { keepFile, stagedFiles, uncommittedFiles } from '../tree/kept.ts';
import { blobOf, type Entry } from '../tree/tree.ts';
import { entryAt, type WorkingTree } from '../tree/working.ts';

type AtRisk = [path: string, entry: Entry][];

/** Stays behind when a run is killed, so that the next one can still hand back what was overwritten. */
const atRisk = (repo: Repo): StateFile<AtRisk> => stateFile<AtRisk>(repo, 'at-risk', 1);

/** Copies every uncommitted file aside before any step starts. Throws a Problem when the disk refuses. */
export function protectUncommitted(repo: Repo, tree: WorkingTree): void {
  const files = uncommittedIn(repo, tree, '');
  for (const [path, entry] of files) keepFile(repo, path, entry);
  atRisk(repo).write(files);
}

function uncommittedIn(repo: Repo, tree: WorkingTree, prefix: string): AtRisk {
  return [
    ...[...new Map([...uncommittedFiles(repo, tree, tree.root), ...stagedFiles(repo, tree, tree.root)])].map(
      ([path, entry]): AtRisk[number] => [prefix + path, entry],
    ),
    ...[...tree.nested].flatMap(([path, inner]) => uncommittedIn(repo, inner, `${prefix}${path}/`)),
  ];
}

/** Gives a lasting, named copy of each protected file that `now` no longer holds. Maps its path to the copy's. */
export function rescueOverwritten(repo: Repo, now: WorkingTree): Map<string, string> {
  const rescued = new Map<string, string>();
  const files = atRisk(repo).read();
  const folder = `rescued/${new Date().toISOString().replace(/[:.]/g, '-')}`;
  for (const [path, entry] of Array.isArray(files) ? files : []) {
    const copy = join(repo.stateDir, KEPT_FOLDER, blobOf(entry));
    if (entryAt(now, path)?.endsWith(blobOf(entry)) || !existsSync(copy)) continue;
    const name = `${folder}/${flatName(path)}`;
    withStatePath(repo, name, (target) => copyFileSync(copy, target, constants.COPYFILE_FICLONE));
    rescued.set(path, `${STATE_FOLDER}/${name}`);
  }
  atRisk(repo).remove();
  return rescued;
}

/** With an ending that no formatter or test runner picks up. */
function flatName(path: string): string {
  const name = path.replace(/[%/]/g, encodeURIComponent);
  return `${Buffer.byteLength(name) > 200 ? `${digest(path)}-${name.slice(-40)}` : name}.rescued`;
}
