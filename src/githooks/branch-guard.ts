import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { packageRoot } from '../system/package.ts';
import { Problem } from '../system/problem.ts';
import type { Repo } from '../system/repo.ts';
import { withStdin } from '../system/stdin-file.ts';

/** Runs the rule, which is written in sh so that it holds without Node. It prints its own refusal. */
export function guardBranch(repo: Repo, args: readonly string[], refLines?: string): number {
  const script = join(packageRoot, 'assets/hooks/branch-guard');
  const { status, error } = withStdin(refLines, (stdin) =>
    spawnSync('sh', [script, ...args], { cwd: repo.root, stdio: [stdin, 'inherit', 'inherit'] }),
  );
  if (status === null) throw new Problem(`could not run sh (${error?.message})`, { next: 'Put sh on PATH.' });
  return status;
}
