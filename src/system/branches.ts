import { type GitOptions, tryGit } from './git.ts';
import type { Repo } from './repo.ts';

export interface DefaultBranch {
  /** `main` */
  name: string;
  /** `refs/remotes/origin/main`, or `refs/heads/main` when origin has none. */
  ref: string;
  commit: string;
  isRemote: boolean;
}

const CANDIDATES = [
  'refs/remotes/origin/HEAD',
  'refs/remotes/origin/main',
  'refs/remotes/origin/master',
  'refs/heads/main',
  'refs/heads/master',
];

/** The branch that `origin/HEAD` names, else `main`, else `master`. */
export function defaultBranch(repo: Repo): DefaultBranch | undefined {
  const listing = tryGit(repo.root, ['for-each-ref', '--format=%(refname) %(objectname) %(symref)', ...CANDIDATES]);
  const rows = (listing ?? '').split('\n').map((line) => line.split(' '));
  for (const candidate of CANDIDATES) {
    const [, commit, target] = rows.find(([refname]) => refname === candidate) ?? [];
    if (!commit) continue;
    const ref = target || candidate;
    const name = ref.replace(/^refs\/(heads|remotes\/[^/]+)\//, '');
    return { name, ref, commit, isRemote: ref.startsWith('refs/remotes/') };
  }
  return undefined;
}

/** Where `rev` left the default branch. A shallow clone or an unborn branch may have no such commit. */
export function mergeBase(
  repo: Repo,
  rev = 'HEAD',
  branch: { commit: string } | undefined = defaultBranch(repo),
): string | undefined {
  return branch && tryGit(repo.root, ['merge-base', branch.commit, rev]);
}

/** The commit that `rev` names, if it names one. */
export function resolveCommit(repo: Repo, rev: string): string | undefined {
  return tryGit(repo.root, ['rev-parse', '--verify', '--quiet', '--end-of-options', `${rev}^{commit}`]);
}

/** `undefined` before the first commit. */
export function headCommit(root: string, options?: GitOptions): string | undefined {
  return tryGit(root, ['rev-parse', '--verify', '--quiet', 'HEAD'], options);
}
