import { Problem } from '../system/problem.ts';

/** The checks of one Git hook. Reads stdin itself, and resolves to the exit code. Throws a Problem for exit 2. */
export async function runGitHook(name: string, _args: readonly string[]): Promise<number> {
  throw new Problem(`agentguard has no Git hook named "${name}"`, { next: 'Use pre-commit, commit-msg or pre-push.' });
}
