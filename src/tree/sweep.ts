import { closeSync, constants, fstatSync, openSync, readFileSync, statSync } from 'node:fs';
import { gitInBackground } from '../system/git.ts';
import { splitRecords } from './path-bytes.ts';
import { type DecodedIndex, decodeIndex } from './stat-index.ts';

/** Overrides every setting of the user's that would make Git overlook an edit. */
const STRICT_STAT = [
  'core.trustctime=true',
  'core.checkStat=default',
  'core.fileMode=true',
  'core.symlinks=true',
  'core.preloadIndex=true',
  'core.ignoreStat=false',
  'core.sparseCheckout=false',
  'core.splitIndex=false',
  'index.sparse=false',
  'index.threads=1',
].flatMap((setting) => ['-c', setting]);

export interface Sweep<Summary> {
  index: DecodedIndex<Summary>;
  /** The indexed files whose stats differ on disk; `undefined` when any of them might. */
  suspects: Set<string> | undefined;
}

/** Reads our index and has Git compare it with the disk. `undefined` when there is no usable index. */
export async function sweepIndex<Summary>(
  root: string,
  indexPath: string,
  env: NodeJS.ProcessEnv,
): Promise<Sweep<Summary> | undefined> {
  let file: number | undefined;
  try {
    file = openSync(indexPath, constants.O_RDONLY | constants.O_NONBLOCK);
    const opened = fstatSync(file);
    if (!opened.isFile()) return undefined;
    const args = [...STRICT_STAT, 'diff-files', '--name-only', '--no-renames', '-z'];
    const differing = gitInBackground(root, args, { ...env, GIT_INDEX_FILE: indexPath }).catch(() => undefined);
    const index = decodeIndex<Summary>(readFileSync(file));
    const output = await differing;
    // Another process may have replaced the index before Git opened it.
    const sameFile = statSync(indexPath, { throwIfNoEntry: false })?.ino === opened.ino;
    return index && { index, suspects: output && sameFile ? new Set(splitRecords(output)) : undefined };
  } catch {
    return undefined;
  } finally {
    if (file !== undefined) closeSync(file);
  }
}
