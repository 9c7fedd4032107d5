import { lstatIfThere } from '../system/files.ts';
import { gitBytes, OTHER_REPOSITORY, tryGit } from '../system/git.ts';
import type { Repo } from '../system/repo.ts';
import { joinRecords, splitRecords } from './path-bytes.ts';

/** Those of `paths` that Git ignores and does not track. They need not exist; end a folder with `/`. */
export function ignoredPaths(repo: Repo, paths: readonly string[], root: string = repo.root): Set<string> {
  const env = root === repo.root ? {} : OTHER_REPOSITORY;
  // Git refuses the whole question over one path outside the tree, behind a link or in a submodule.
  const askable = paths.filter((path) => isAskable(root, path));
  if (askable.length === 0) return new Set();
  // The prefix keeps a leading colon from being read as pathspec magic.
  const input = joinRecords(askable.map((path) => `./${path}`));
  const output = tryGit(root, ['check-ignore', '-z', '--stdin'], { input, env }) ?? '';
  return new Set(splitRecords(Buffer.from(output)).map((path) => path.slice(2)));
}

/** The topmost ignored files and folders on disk. Folders end with `/`. */
export function ignoredOnDisk(repo: Repo, root: string = repo.root): string[] {
  const args = ['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory'];
  return splitRecords(gitBytes(root, args, { env: root === repo.root ? {} : OTHER_REPOSITORY }));
}

function isAskable(root: string, path: string): boolean {
  const parts = path.split('/');
  if (path === '' || path.startsWith('/') || parts.includes('..')) return false;
  return parts.slice(0, -1).every((_, at) => {
    const folder = `${root}/${parts.slice(0, at + 1).join('/')}`;
    return !lstatIfThere(folder)?.isSymbolicLink() && !lstatIfThere(`${folder}/.git`);
  });
}
