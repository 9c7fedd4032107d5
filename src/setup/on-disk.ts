import * as fs from 'node:fs';
import { exists, readTextFile } from '../system/files.ts';

export function isExecutable(path: string): boolean {
  const stats = fs.statSync(path, { throwIfNoEntry: false });
  return Boolean(stats?.isFile() && (process.platform === 'win32' || stats.mode & 0o100));
}

/** Never loses what is already at `to`: a tool that reinstalls its hook may have changed it since. */
export function moveAside(from: string, to: string): void {
  const text = readTextFile(from);
  if (exists(to) && (text === undefined || text !== readTextFile(to))) {
    let number = 1;
    while (exists(`${to}.${number}`)) number++;
    fs.renameSync(to, `${to}.${number}`);
  }
  fs.renameSync(from, to);
}
