import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { packageRoot } from '../system/package.ts';
import { Problem } from '../system/problem.ts';
import type { Repo } from '../system/repo.ts';

/** Runs the rule, which is written in sh so that it holds without Node. It prints its own refusal. */
export function guardBranch(repo: Repo, args: readonly string[], refLines = ''): number {
  const { status, error } = spawnSync('sh', [join(packageRoot, 'assets/hooks/branch-guard'), ...args], {
    cwd: repo.root,
    input: refLines,
    stdio: ['pipe', 'inherit', 'inherit'],
  });
  if (status === null) throw new Problem(`could not run sh (${error?.message})`, { next: 'Put sh on PATH.' });
  return status;
}
