import { existsSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import { lockfileIn } from '../runner/preflight/lockfile.ts';
import { asRecord, readJson } from '../shell/files.ts';
import { foldersUpFrom } from '../system/paths.ts';
import { shellQuote } from '../system/quote.ts';
import { LOCKFILE } from '../tools/narrowing/config-files.ts';
import type { Tree } from '../tree/tree.ts';

/** Whether the folder `cwd` asks for npm packages, and nobody has installed yet, as in a fresh worktree. */
export function lacksPackages(root: string, tree: Tree, cwd: string): boolean {
  const folders = foldersUpFrom(cwd);
  const hasInstall = (folder: string): boolean =>
    ['node_modules', '.pnp.cjs'].some((name) => existsSync(join(root, folder, name)));
  if (folders.some(hasInstall)) return false;
  const names = folders.flatMap((folder) => {
    const manifest = readJson(tree, posix.join(folder, 'package.json'));
    return Object.keys({ ...asRecord(manifest?.dependencies), ...asRecord(manifest?.devDependencies) });
  });
  if (names.length === 0) return false;
  // With a lockfile it has an install of its own. Without, it may be part of a workspace that lies above it.
  const hasLockfile = [...tree.files.keys()].some((path) => folders.includes(dirname(path)) && LOCKFILE.test(path));
  const isHoisted = (name: string): boolean =>
    foldersUpFrom(root).some((folder) => existsSync(join(folder, 'node_modules', name)));
  return hasLockfile || !names.some(isHoisted);
}

export function installCommand(root: string, tree: Tree, cwd: string): string {
  const folder = foldersUpFrom(cwd).find((each) => lockfileIn(root, tree, each)) ?? cwd;
  return `${folder === '.' ? '' : `cd ${shellQuote(folder)} && `}${lockfileIn(root, tree, folder)?.install ?? 'npm install'}`;
}
