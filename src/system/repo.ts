import { existsSync, realpathSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { Problem } from './problem.ts';

export const STATE_FOLDER = '.agentguard';

/** One Git worktree. */
export interface Repo {
  /** Absolute, with links resolved. */
  root: string;
  /** `<root>/.agentguard`; it may not exist yet. */
  stateDir: string;
}

/** Walks up to the nearest `.git`, which saves every hook a Git process. */
export function findRepo(cwd: string): Repo | undefined {
  for (let folder = existsSync(cwd) ? realpathSync.native(cwd) : resolve(cwd); ; folder = dirname(folder)) {
    if (existsSync(join(folder, '.git'))) return { root: folder, stateDir: join(folder, STATE_FOLDER) };
    if (folder === dirname(folder)) return undefined;
  }
}

export function openRepo(cwd: string = process.cwd()): Repo {
  const repo = findRepo(cwd);
  if (!repo) {
    throw new Problem(`${cwd} is not in a Git repository`, { next: 'Run it inside one, or make one with `git init`.' });
  }
  return repo;
}
