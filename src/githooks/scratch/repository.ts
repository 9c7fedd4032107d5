import { existsSync, rmSync } from 'node:fs';
import { devNull } from 'node:os';
import { join, resolve } from 'node:path';
import { writeByRename } from '../../system/files.ts';
import { git, OTHER_REPOSITORY } from '../../system/git.ts';
import { borrowObjects } from '../../system/git-folder.ts';
import type { Files } from '../../tree/make-tree.ts';
import { joinRecords } from '../../tree/path-bytes.ts';
import type { Roots } from './mirror.ts';

const ELSEWHERE = { env: OTHER_REPOSITORY };

/** The user's settings that would make Git skip files, or act outside the checkout. */
const PLAIN = [
  `core.hooksPath=${devNull}`,
  'core.sparseCheckout=false',
  'core.splitIndex=false',
  'core.untrackedCache=false',
  'core.ignoreStat=false',
  'core.trustctime=true',
  'core.checkStat=default',
  'index.sparse=false',
  'submodule.recurse=false',
].flatMap((setting) => ['-c', setting]);

/**
 * Makes `to` a repository of its own that holds exactly `files`, at the commit `head`. It borrows the objects of
 * `from` and has a copy of its refs, so that a step's Git commands work and reach nothing of the user's.
 * Returns the id of the Git tree.
 */
export function checkOut(roots: Roots, files: Files, head: string | undefined): string {
  const query = ['rev-parse', '--show-object-format', '--absolute-git-dir', '--git-common-dir'];
  const [format, gitDir = '', common = ''] = git(roots.from, query, ELSEWHERE).split('\n');
  const own = join(roots.to, '.git');
  if (!existsSync(join(own, 'config'))) {
    const env = { ...OTHER_REPOSITORY, GIT_DEFAULT_REF_FORMAT: 'files' };
    git(roots.to, ['init', '--quiet', '--template=', `--object-format=${format}`], { env });
    git(roots.to, ['config', 'core.hooksPath', devNull], ELSEWHERE);
  }
  borrowHistory(roots.from, resolve(roots.from, common), own, head);

  // With the user's Git folder, so that their filters and their LFS store apply.
  const asUser = (index: string, args: string[], input?: Buffer): string => {
    const places = { GIT_DIR: gitDir, GIT_WORK_TREE: roots.to, GIT_OBJECT_DIRECTORY: join(own, 'objects') };
    const env = { ...OTHER_REPOSITORY, ...places, GIT_INDEX_FILE: join(own, index) };
    return git(roots.to, [...PLAIN, ...args], { env, input });
  };
  for (const name of ['wanted', 'wanted.lock', 'index.lock']) rmSync(join(own, name), { force: true });
  const records = joinRecords([...files].map(([path, entry]) => `${entry}\t${path}`));
  asUser('wanted', ['update-index', '-z', '--index-info'], records);
  const tree = asUser('wanted', ['write-tree', '--missing-ok']);
  asUser('index', ['read-tree', '--reset', '-u', tree]);
  return tree;
}

function borrowHistory(root: string, common: string, own: string, head: string | undefined): void {
  borrowObjects(common, own, ['shallow', 'info/exclude', 'info/attributes']);
  const format = '--format=%(objectname) %(refname) %(symref)';
  const refs = git(root, ['for-each-ref', format, 'refs/heads', 'refs/remotes', 'refs/tags'], ELSEWHERE)
    .split('\n')
    .filter(Boolean)
    .map((line) => line.split(' '));
  for (const kind of ['heads', 'remotes', 'tags']) rmSync(join(own, 'refs', kind), { recursive: true, force: true });
  const packed = refs.map(([id, name, target]) => (target ? '' : `${id} ${name}\n`));
  writeByRename(join(own, 'packed-refs'), packed.join(''));
  for (const [, name = '', target] of refs) if (target) writeByRename(join(own, name), `ref: ${target}\n`);
  writeByRename(join(own, 'HEAD'), `${head ?? 'ref: refs/heads/unborn'}\n`);
}

/** Removes what earlier runs left, except the paths in `kept`, and ignored files too when `ignored` is set. */
export function clean(checkout: string, kept: readonly string[], ignored: boolean): void {
  const patterns = kept.map((path) => `--exclude=/${path.replace(/[\\*?[ ]/g, '\\$&')}`);
  const places = [`--git-dir=${join(checkout, '.git')}`, `--work-tree=${checkout}`];
  git(checkout, [...places, 'clean', '-ffdq', ...(ignored ? ['-x'] : []), ...patterns], ELSEWHERE);
}
