import { lstatSync, readlinkSync, type Stats } from 'node:fs';
import { isMissing } from '../system/files.ts';
import { errorCode } from '../system/problem.ts';
import { type Algorithm, blobHash, blobId, hashFile } from './blob-id.ts';
import { diskPath } from './path-bytes.ts';
import { type IndexedFile, indexFile, statsMatch } from './stat-index.ts';
import { type Mode, modeOf } from './tree.ts';

/** Git compares whole seconds, and some file systems keep every other one. A newer file could change unseen. */
const SETTLE_MS = 2000;

export function lstatIfThere(path: string | Buffer): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch (error) {
    if (isMissing(error) || errorCode(error) === 'ELOOP') return undefined;
    throw error;
  }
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
    const settled = Math.max(stats.ctimeMs, stats.mtimeMs) < now - SETTLE_MS;
    const file = indexFile(path, `${mode} ${blob}`, settled ? stats : undefined);
    return known?.record.equals(file.record) ? known : file;
  } catch (error) {
    if (isMissing(error)) return 'absent';
    if (errorCode(error) !== 'EACCES') throw error;
    // No step can read it either, so its stats stand for its content.
    return indexFile(path, `${mode} ${blobId(algorithm, Buffer.from(`unreadable ${stats.ctimeMs}`))}`);
  }
}
