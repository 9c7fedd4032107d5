import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { realPathInside } from '../system/inside.ts';

export const CHECKS_FOLDER = '.agents/checks';

/** The repository's review checks, by their paths from its root. */
export function reviewCheckFiles(root: string): string[] {
  const isInside = (path: string): boolean => realPathInside(root, join(root, path)) !== undefined;
  if (!isInside(`${CHECKS_FOLDER}/`)) return [];
  return readdirSync(join(root, CHECKS_FOLDER))
    .filter((name) => /\.md$/i.test(name) && !/^(readme|agents|claude)\.md$/i.test(name))
    .map((name) => `${CHECKS_FOLDER}/${name}`)
    .filter(isInside)
    .sort();
}
