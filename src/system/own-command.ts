import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { packageRoot } from './package.ts';
import { shellJoin } from './quote.ts';
import { findProgram } from './which.ts';

/** How a user starts agentguard in the worktree at `root`. `npx` is named only where it cannot download anything. */
export function ownCommand(root: string): string {
  if (existsSync(join(root, 'node_modules/.bin/agentguard'))) return 'npx agentguard';
  return findProgram('agentguard') ? 'agentguard' : shellJoin(['node', join(packageRoot, 'dist/cli.cjs')]);
}
