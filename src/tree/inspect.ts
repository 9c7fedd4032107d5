import { readlinkSync, type Stats } from 'node:fs';
import { isMissing, lstatIfThere } from '../system/files.ts';
import { errorCode } from '../system/problem.ts';
import { type Algorithm, blobHash, blobId, hashFile } from './blob-id.ts';
import { diskPath } from './path-bytes.ts';
import { type IndexedFile, indexFile, statsMatch } from './stat-index.ts';
import { type Mode, modeOf } from './tree.ts';

/** File times come from a coarser clock than ours. */
const CLOCK_SLACK_MS = 50;

/** Git compares whole seconds, so a file could change unseen until its second is over. FAT keeps every other one. */
function isSettled({ ctimeMs, mtimeMs }: Stats, now: number): boolean {
  const changed = Math.max(ctimeMs, mtimeMs);
  const tickMs = ctimeMs % 1000 === 0 || mtimeMs % 2000 === 0 ? 2000 : 1000;
  return changed - (changed % 1000) + tickMs + CLOCK_SLACK_MS <= now;
}

/** What is at a listed path now. `known` spares the read when its stats still hold. */
export function inspect(
  root: string,
  path: string,
  algorithm: Algorithm,
  known?: IndexedFile,
): IndexedFile | 'folder' | 'absent' {
  const location = diskPath(root, path);
  const now = Date.now();
  const stats = lstatIfThere(location);
  if (stats?.isDirectory()) return 'folder';
  if (!stats || !(stats.isFile() || stats.isSymbolicLink())) return 'absent';
  const mode: Mode = stats.isSymbolicLink() ? '120000' : stats.mode & 0o100 ? '100755' : '100644';
  if (known && modeOf(known.entry) === mode && statsMatch(known, stats)) return known;
  try {
    const blob = stats.isFile()
      ? hashFile(blobHash(algorithm, stats.size), location)
      : blobId(algorithm, readlinkSync(location, 'buffer'));
    const file = indexFile(path, `${mode} ${blob}`, isSettled(stats, now) ? stats : undefined);
    return known?.record.equals(file.record) ? known : file;
  } catch (error) {
    if (isMissing(error)) return 'absent';
    if (errorCode(error) !== 'EACCES') throw error;
    // No step can read it either, so its stats stand for its content.
    return indexFile(path, `${mode} ${blobId(algorithm, Buffer.from(`unreadable ${stats.ctimeMs}`))}`);
  }
}
