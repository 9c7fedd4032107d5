import { posix } from 'node:path';
import { gitBytes, tryGit } from '../../system/git.ts';
import type { FileIndex } from './files.ts';

/** A path that HEAD's history once had. */
export interface Past {
  path: string;
  /** The commit that took it away; `undefined` when that is not committed yet. */
  removedIn?: string;
  /** It came and went more than once, as a marker file does. */
  isRecurring: boolean;
}

// A partial clone must not go to the network for an answer that is only a hint.
const env = { GIT_LITERAL_PATHSPECS: '1', GIT_NO_LAZY_FETCH: '1', GIT_ALLOW_PROTOCOL: 'none' };
const PLAIN = ['-c', 'log.showSignature=false', '-c', 'log.follow=false', '-c', 'log.showRoot=true'];

/** One walk through history for all paths, which may be files or folders. */
export function askHistory(root: string, paths: ReadonlySet<string>): Map<string, Past> {
  const found = new Map<string, Past>();
  if (paths.size === 0) return found;
  const args = [...PLAIN, 'log', '-z', '--format=%H', '--name-status', '--no-renames', '--diff-filter=AD', '--stdin'];
  const output = tryGit(root, args, { input: `HEAD\n--\n${[...paths].join('\n')}\n`, env }) ?? '';
  for (const { commit, status, paths: changed } of readChanges(output)) {
    const [file = ''] = changed;
    for (let path = file; path !== '.'; path = posix.dirname(path)) {
      if (!paths.has(path)) continue;
      const known = found.get(path);
      if (!known) found.set(path, { path, removedIn: status === 'D' ? commit : undefined, isRecurring: false });
      else if (status === 'D' && path === file) known.isRecurring = true;
    }
  }
  return found;
}

interface Change {
  commit: string;
  status: string;
  paths: string[];
}

function readChanges(output: string): Change[] {
  const changes: Change[] = [];
  const fields = output.split('\0');
  let commit = '';
  for (let at = 0; at < fields.length; at++) {
    const field = (fields[at] as string).trim();
    if (field.length >= 40) commit = field;
    else if (field !== '') {
      const paths = fields.slice(at + 1, at + (field.startsWith('R') ? 3 : 2));
      changes.push({ commit, status: field, paths });
      at += paths.length;
    }
  }
  return changes;
}

/** The last revision that had the path. */
export function lastSeen({ removedIn }: Past): string {
  return removedIn ? `${removedIn}^` : 'HEAD';
}

/** The text of each `<revision>:<path>` that exists. */
export function readOldFiles(root: string, names: readonly string[]): Map<string, string> {
  const texts = new Map<string, string>();
  const asked = [...new Set(names)].filter((name) => !/[\r\n]/.test(name));
  if (asked.length === 0) return texts;
  let output: Buffer;
  try {
    output = gitBytes(root, ['cat-file', '--batch'], { input: `${asked.join('\n')}\n`, env });
  } catch {
    return texts;
  }
  let offset = 0;
  for (const name of asked) {
    const end = output.indexOf('\n', offset);
    const size = /^[0-9a-f]+ \w+ (\d+)$/.exec(output.toString('utf8', offset, end))?.[1];
    offset = end + 1;
    if (size === undefined) continue;
    texts.set(name, output.toString('utf8', offset, offset + Number(size)));
    offset += Number(size) + 1;
  }
  return texts;
}

/** Where each path lives now, if Git saw it renamed and the new place still exists. */
export function findRenames(index: FileIndex, pasts: readonly Past[]): Map<string, string> {
  const flags = ['-r', '-z', '-M', '-l300', '--name-status', '--diff-filter=R'];
  const commits = new Set(pasts.map((past) => past.removedIn));
  const uncommitted = commits.delete(undefined) ? tryGit(index.root, ['diff-index', ...flags, 'HEAD', '--'], { env }) : '';
  const input = `${[...commits].join('\n')}\n`;
  const committed = commits.size > 0 ? tryGit(index.root, ['diff-tree', ...flags, '--stdin'], { input, env }) : '';
  const renames = readChanges(`${uncommitted ?? ''}${committed ?? ''}`);
  const moved = new Map<string, string>();
  for (const { path, removedIn = '' } of pasts) {
    for (const { commit, paths } of renames) {
      const [from = '', to = ''] = paths;
      const rest = from.slice(path.length);
      if (commit !== removedIn || !`${from}/`.startsWith(`${path}/`) || !to.endsWith(rest)) continue;
      const place = to.slice(0, to.length - rest.length);
      if (index.has(place) && !moved.has(path)) moved.set(path, place);
    }
  }
  return moved;
}
