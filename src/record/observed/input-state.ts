// What is at a path, as text that changes whenever a reader could tell the difference.
import { readlinkSync, type Stats } from 'node:fs';
import { attempt } from '../../system/attempt.ts';
import { changedAt, entriesOf, statsAt } from '../../system/files.ts';
import { type Contents, FOLDER, isFile, joinNames, MISSING } from '../../tree/layers.ts';
import type { InputKind } from './observation.ts';

export function stateInRoom(kind: InputKind, path: string, contents: Contents): string {
  const item = contents.itemAt(path);
  if (kind === 'list' || kind === 'scan') return contents.listing(path) ?? item;
  return kind === 'stat' && isFile(item) ? item.slice(0, 6) : item;
}

function typeAt(path: string, stats: Stats | undefined): string {
  if (!stats) return MISSING;
  if (stats.isSymbolicLink()) return `link ${attempt(() => readlinkSync(path))}`;
  if (stats.isDirectory()) return FOLDER;
  return stats.mode & 0o100 ? 'executable' : 'file';
}

/** Installed packages are many and seldom touched, so their times stand for their content. */
export function dependencyState(kind: InputKind, path: string, stats = statsAt(path)): string {
  if (kind === 'stat' || !stats || stats.isSymbolicLink()) return typeAt(path, stats);
  // Tools keep their caches in its dot folders.
  if (path.endsWith('/node_modules'))
    return joinNames(entriesOf(path).flatMap(({ name }) => (name[0] === '.' ? [] : name)));
  return `${stats.size} ${stats.ino} ${changedAt(stats)}`;
}
