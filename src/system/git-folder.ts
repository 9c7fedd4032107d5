import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { writeByRename } from './files.ts';
import { type GitOptions, git } from './git.ts';

/** The Git folder that all worktrees of the repository at `root` share. */
export function commonGitFolder(root: string, options?: GitOptions): string {
  return resolve(root, git(root, ['rev-parse', '--git-common-dir'], options));
}

/** Lets the Git folder `to` read the objects of `from`, and makes the named files the same in both. */
export function borrowObjects(from: string, to: string, files: readonly string[]): void {
  writeByRename(join(to, 'objects/info/alternates'), `${join(from, 'objects')}\n`);
  for (const name of files) {
    if (existsSync(join(from, name))) writeByRename(join(to, name), readFileSync(join(from, name)));
    else rmSync(join(to, name), { force: true });
  }
}
