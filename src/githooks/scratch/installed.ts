import { existsSync, readlinkSync, rmSync } from 'node:fs';
import { dirname, isAbsolute, join, posix } from 'node:path';
import { isLink } from '../../system/files.ts';
import { pathInside, realPathInside } from '../../system/inside.ts';
import { isWithin } from '../../system/paths.ts';
import type { Repo } from '../../system/repo.ts';
import { ignoredOnDisk } from '../../tree/ignored.ts';
import type { Files } from '../../tree/make-tree.ts';
import { modeOf } from '../../tree/tree.ts';
import { mirror, placeLink, type Roots } from './mirror.ts';

/** Ignored paths that CI's set-up steps would make. Build output is not among them: it belongs to other content. */
const INSTALLED = new RegExp(
  `(^|/)(${[
    'node_modules|\\.yarn(/[^/]+)?|\\.pnp\\.[^/]+|\\.?venv|vendor(/bundle)?|\\.bundle',
    '\\.nuxt|\\.svelte-kit|\\.astro|\\.react-router|next-env\\.d\\.ts|(__)?generated(__)?',
    '\\.env(\\.[^/]+)?',
  ].join('|')})$`,
);

/** The paths of the worktree that a checkout of `files` needs beside its own. */
export function installedPaths(repo: Repo, root: string, files: Files): string[] {
  const found = new Set(ignoredOnDisk(repo, root).map((path) => path.replace(/\/$/, '')));
  for (const path of ['package.json', ...files.keys()]) {
    // Not everyone ignores it, and the usual pattern does not match a link.
    if (posix.basename(path) === 'package.json') found.add(posix.join(posix.dirname(path), 'node_modules'));
  }
  const tracked = [...files.keys()];
  const paths = [...found].filter(
    (path) => INSTALLED.test(path) && existsSync(join(root, path)) && !tracked.some((file) => isWithin(file, path)),
  );
  return paths.filter((path) => !paths.some((outer) => path.startsWith(`${outer}/`)));
}

export function copyInstalled(roots: Roots, paths: readonly string[]): void {
  for (const path of paths) {
    // The content may lack the package, or hold a link in its place.
    if (realPathInside(roots.to, dirname(join(roots.to, path))) !== undefined) mirror(roots, path);
  }
}

/** Packages may be hoisted to a folder above the repository. */
export function linkHoisted({ from, to }: Roots): void {
  const link = join(dirname(to), 'node_modules');
  rmSync(link, { force: true });
  for (let folder = dirname(from); folder !== dirname(folder); folder = dirname(folder)) {
    if (existsSync(join(folder, 'node_modules'))) {
      placeLink(link, join(folder, 'node_modules'));
      return;
    }
  }
}

/** A committed link may spell out the worktree's path. */
export function redirectLinks({ from, to }: Roots, files: Files): void {
  for (const [path, entry] of files) {
    const link = join(to, path);
    if (modeOf(entry) !== '120000' || !isLink(link)) continue;
    const destination = readlinkSync(link);
    const inside = isAbsolute(destination) ? pathInside(from, destination) : undefined;
    if (inside !== undefined) placeLink(link, join(to, inside));
  }
}
