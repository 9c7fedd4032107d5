// Paths as a person or an agent types them: perhaps from the home folder, and perhaps of something not made yet.
import { homedir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { realPath } from './inside.ts';

const MOST_MISSING_PARTS = 256;

export function expandHome(path: string): string {
  return path.replace(/^~(?=$|\/)/, () => homedir());
}

/** Where an absolute path really leads. Its end need not exist. */
export function withoutLinks(path: string): string {
  const missing: string[] = [];
  for (let start = path; start !== dirname(start) && missing.length < MOST_MISSING_PARTS; start = dirname(start)) {
    const real = realPath(start);
    if (real) return join(real, ...missing);
    missing.unshift(basename(start));
  }
  return path;
}
