import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { entriesOf, readTextFile } from '../system/files.ts';

/** The virtual environment of the project at `root`, activated or not. */
export function pythonEnvironmentOf(root: string): string | undefined {
  const has = (path: string): boolean => existsSync(join(root, path));
  const own = ['.venv', 'venv'].find((name) => has(`${name}/pyvenv.cfg`));
  if (own) return join(root, own);
  if (process.env.VIRTUAL_ENV) return undefined;
  if (has('poetry.lock')) {
    const cache =
      process.platform === 'darwin'
        ? join(homedir(), 'Library/Caches')
        : process.env.XDG_CACHE_HOME || join(homedir(), '.cache');
    const hash = createHash('sha256').update(root).digest('base64url').slice(0, 8);
    return foldersIn(join(cache, 'pypoetry/virtualenvs')).findLast((folder) => folder.includes(`-${hash}-py`));
  }
  if (!has('Pipfile')) return undefined;
  const shared = process.env.WORKON_HOME || join(homedir(), '.local/share/virtualenvs');
  return foldersIn(shared).find((folder) => readTextFile(join(folder, '.project'))?.trim() === root);
}

function foldersIn(parent: string): string[] {
  return entriesOf(parent).map(({ name }) => join(parent, name));
}
