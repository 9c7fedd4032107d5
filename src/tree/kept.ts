import { accessSync, constants, copyFileSync, readlinkSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { lstatIfThere, temporaryName } from '../system/files.ts';
import type { Repo } from '../system/repo.ts';
import { touchState, withStatePath } from '../system/state.ts';
import { algorithmOf } from './blob-id.ts';
import { KEPT_FOLDER } from './content.ts';
import { listIndex } from './git-listing.ts';
import { inspect } from './inspect.ts';
import { diskPath } from './path-bytes.ts';
import { blobOf, type Entry, modeOf, type Tree } from './tree.ts';

/** Files of the tree whose bytes Git does not hold in its index. */
export function uncommittedFiles(repo: Repo, tree: Tree): [string, Entry][] {
  const { files: staged } = listIndex(repo.root);
  const inGit = (path: string, entry: Entry): boolean => staged.get(path)?.endsWith(blobOf(entry)) ?? false;
  return [...tree.files].filter(([path, entry]) => modeOf(entry) !== '160000' && !inGit(path, entry));
}

/** Copies a file into the state folder under its blob id, unless it is there, too large, or no longer `entry`. */
export function keepFile(repo: Repo, path: string, entry: Entry, maxBytes: number): void {
  const name = `${KEPT_FOLDER}/${blobOf(entry)}`;
  if (touchState(repo, name)) return;
  const source = diskPath(repo.root, path);
  const stats = lstatIfThere(source);
  if (!stats || stats.size > maxBytes || !(stats.isSymbolicLink() || (stats.isFile() && isReadable(source)))) return;
  withStatePath(repo, name, (target) => {
    const temporary = temporaryName(name);
    const copy = `${repo.stateDir}/${temporary}`;
    try {
      if (stats.isFile()) copyFileSync(source, copy, constants.COPYFILE_FICLONE);
      else writeFileSync(copy, readlinkSync(source, 'buffer'));
      const copied = inspect(repo.stateDir, temporary, algorithmOf(blobOf(entry)));
      if (typeof copied !== 'string' && blobOf(copied.entry) === blobOf(entry)) renameSync(copy, target);
    } finally {
      rmSync(copy, { force: true });
    }
  });
}

function isReadable(path: string | Buffer): boolean {
  try {
    accessSync(path, constants.R_OK);
    return true;
  } catch {
    return false;
  }
}
