import { statSync } from 'node:fs';
import { delimiter, join } from 'node:path';

export function pathFolders(value: string | undefined = process.env.PATH): string[] {
  return (value ?? '').split(delimiter).filter((folder) => folder !== '');
}

/** The first executable file of that name in `folders`. */
export function findProgram(name: string, folders: readonly string[] = pathFolders()): string | undefined {
  return folders.map((folder) => join(folder, name)).find(isExecutable);
}

function isExecutable(path: string): boolean {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    return Boolean(stats?.isFile() && stats.mode & 0o111);
  } catch {
    return false;
  }
}
