// What is at a path outside the tree, as text that changes whenever a reader could tell the difference.

import { readdirSync, readlinkSync, type Stats } from 'node:fs';
import { attempt } from '../../system/attempt.ts';
import { entriesOf, statsAt } from '../../system/files.ts';
import { STATE_FOLDER } from '../../system/repo.ts';
import { blobHash, hashFile } from '../../tree/blob-id.ts';
import type { InputKind } from './observation.ts';

export const MISSING = '';
export const FOLDER = 'folder';

const MAX_HASHED_BYTES = 4 << 20;

/** A hard link's ctime moves whenever pnpm links the same file into another project. */
export function changedAt(stats: Stats): number {
  return stats.isFile() && stats.nlink > 1 ? stats.mtimeMs : stats.ctimeMs;
}

function typeAt(path: string, stats: Stats | undefined): string {
  if (!stats) return MISSING;
  if (stats.isSymbolicLink()) return `link ${attempt(() => readlinkSync(path))}`;
  if (stats.isDirectory()) return FOLDER;
  return stats.mode & 0o100 ? 'executable' : 'file';
}

function timeStamp(stats: Stats): string {
  return `${stats.size} ${stats.ino} ${changedAt(stats)}`;
}

/** Installed packages are many and seldom touched, so their times stand for their content. */
export function dependencyState(kind: InputKind, path: string, stats = statsAt(path)): string {
  if (kind === 'stat' || !stats || stats.isSymbolicLink()) return typeAt(path, stats);
  // Tools keep their caches in its dot folders.
  if (path.endsWith('/node_modules')) return joinNames(namesAt(path).filter((name) => name[1] !== '.'));
  return timeStamp(stats);
}

export function ignoredState(kind: InputKind, path: string): string {
  const stats = statsAt(path);
  if (kind !== 'read' || !stats?.isFile()) return typeAt(path, stats);
  const hash = stats.size > MAX_HASHED_BYTES ? undefined : attempt(() => hashFile(blobHash('sha1', stats.size), path));
  return `${typeAt(path, stats)} ${hash ?? timeStamp(stats)}`;
}

/** Codex's sandbox mounts empty folders at these names while a command runs. Its hooks, outside, see none. */
export function isSandboxMount(path: string): boolean {
  return /\/\.(aws|agents|codex)$/.test(path) && attempt(() => readdirSync(path).length) === 0;
}

/** Each name, after a letter for its type. */
export function namesAt(folder: string): string[] {
  return entriesOf(folder)
    .filter(
      ({ name }) =>
        name !== '.git' && name !== STATE_FOLDER && !(name[0] === '.' && isSandboxMount(`${folder}/${name}`)),
    )
    .map((entry) =>
      entry.isDirectory() ? `d${entry.name}` : entry.isSymbolicLink() ? `l${entry.name}` : `f${entry.name}`,
    );
}

export function joinNames(names: Iterable<string>): string {
  return `/${[...names].sort().join('/')}`;
}

export function splitNames(listing: string): string[] {
  return listing.split('/').filter(Boolean);
}
