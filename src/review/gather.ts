import { join, posix } from 'node:path';
import { parseFrontmatter } from '../config/frontmatter.ts';
import type { Config } from '../config/load.ts';
import { reviewCheckFiles } from '../config/review-checks.ts';
import type { Files } from '../shell/files.ts';
import { mergeBase, resolveCommit } from '../system/branches.ts';
import { readTextFile } from '../system/files.ts';
import { tryGit } from '../system/git.ts';
import { packageRoot } from '../system/package.ts';
import { Problem } from '../system/problem.ts';
import type { Repo } from '../system/repo.ts';
import { commitTree } from '../tree/stored.ts';
import { changedPaths } from '../tree/tree.ts';
import { workingTree } from '../tree/working.ts';
import { planReviews, type ReviewCheck, type ReviewPlan } from './plan.ts';
import { farReaching } from './reach.ts';

export interface ReviewRequest {
  /** What the author was asked to do, word for word. */
  request?: string;
  /** The branch or commit to compare with. The default branch by default. */
  base?: string;
}

const NO_FILES: Files = { files: new Map(), read: () => undefined };

/** The reviews for everything since the base, committed or not. */
export async function planReviewOf(repo: Repo, config: Config, asked: ReviewRequest): Promise<ReviewPlan> {
  const base =
    asked.base === undefined ? (mergeBase(repo) ?? resolveCommit(repo, 'HEAD')) : namedBase(repo, asked.base);
  const after = await workingTree(repo);
  const before = base === undefined ? undefined : commitTree(repo, base, after);
  const files = before ? changedPaths(before, after) : [...after.files.keys()].sort();
  const { command, shared } = config.instructions?.review ?? {};
  const reach = farReaching({ root: repo.root, files, before: before ?? NO_FILES, after }, shared);
  return planReviews({ base, files, reach, checks: readChecks(repo.root), request: asked.request, command });
}

function namedBase(repo: Repo, name: string): string {
  const commit = resolveCommit(repo, name);
  if (!commit) throw new Problem(`"${name}" names no commit`, { next: 'Give --base a branch, a tag or a commit.' });
  return tryGit(repo.root, ['merge-base', commit, 'HEAD']) ?? commit;
}

/** The repository's own checks, or else the built-in ones. */
function readChecks(root: string): ReviewCheck[] {
  const own = reviewCheckFiles(root);
  const [from, paths] = own.length > 0 ? [root, own] : [packageRoot, reviewCheckFiles(packageRoot, 'assets/checks')];
  return paths.map((path) => ({
    name: posix.parse(path).name,
    text: parseFrontmatter(readTextFile(join(from, path)) ?? '').body,
  }));
}
