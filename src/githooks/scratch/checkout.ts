import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { readTextFile } from '../../system/files.ts';
import { OTHER_REPOSITORY, tryGit } from '../../system/git.ts';
import { digest } from '../../system/hash.ts';
import { errorCode, Problem } from '../../system/problem.ts';
import type { Repo } from '../../system/repo.ts';
import { listCommit } from '../../tree/git-listing.ts';
import type { Files } from '../../tree/make-tree.ts';
import { blobOf, modeOf } from '../../tree/tree.ts';
import { claimSlot } from './folders.ts';
import { copyInstalled, installedPaths, linkHoisted, redirectLinks } from './installed.ts';
import type { Roots } from './mirror.ts';
import { checkOut, clean } from './repository.ts';

/** Content as Git stores it. */
export interface Stored {
  files: Files;
  /** The commit that it is, or that it will follow. */
  head: string | undefined;
}

/** Lends `use` a folder outside the worktree that holds `content` and a copy of the installed dependencies. */
export async function withScratchCheckout<Result>(
  repo: Repo,
  content: Stored,
  use: (checkout: string) => Promise<Result>,
): Promise<Result> {
  const slot = claimSlot(repo);
  const roots = { from: repo.root, to: slot.checkout };
  try {
    linkHoisted(roots);
    fill(repo, roots, content);
  } catch (error) {
    // The slot is not released, so the next run starts from nothing.
    const code = errorCode(error);
    if (!code) throw error;
    throw new Problem(`could not fill the scratch checkout at ${slot.checkout} (${code})`, {
      next: code === 'ENOSPC' ? 'Free some disk space, or point XDG_CACHE_HOME at another disk.' : 'Try again.',
    });
  }
  try {
    return await use(slot.checkout);
  } finally {
    slot.release();
  }
}

function fill(repo: Repo, roots: Roots, { files, head }: Stored): void {
  const tree = checkOut(roots, files, head);
  const installed = installedPaths(repo, roots.from, files);
  // Cargo knows which of its output is stale, and takes long to make it anew.
  const cargo = [...files.keys()].filter((path) => posix.basename(path) === 'Cargo.toml');
  const kept = [...installed, ...cargo.map((path) => posix.join(posix.dirname(path), 'target'))];
  const note = join(roots.to, '.git', 'built-from');
  const origin = digest(tree, kept);
  clean(roots.to, kept, readTextFile(note) !== origin);
  writeFileSync(note, origin);
  redirectLinks(roots, files);
  copyInstalled(roots, installed);
  for (const [path, entry] of files) if (modeOf(entry) === '160000') fillSubmodule(repo, roots, path, blobOf(entry));
}

function fillSubmodule(repo: Repo, outer: Roots, path: string, commit: string): void {
  const roots = { from: join(outer.from, path), to: join(outer.to, path) };
  const options = { env: OTHER_REPOSITORY };
  const isCheckedOut = existsSync(join(roots.from, '.git'));
  if (!isCheckedOut) rmSync(roots.to, { recursive: true, force: true });
  mkdirSync(roots.to, { recursive: true });
  if (!isCheckedOut) return;
  if (tryGit(roots.from, ['cat-file', '-e', commit], options) === undefined) {
    throw new Problem(`the submodule ${path} lacks the commit ${commit}`, { next: 'Run `git fetch` in it.' });
  }
  fill(repo, roots, { files: listCommit(roots.from, commit, options), head: commit });
}
