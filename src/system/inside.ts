import { realpathSync } from 'node:fs';
import { isAbsolute, relative, sep } from 'node:path';
import { attempt } from './attempt.ts';

/** `path` from `folder`, with `/`; '' for the folder itself, and `undefined` for a path outside it. */
export function pathInside(folder: string, path: string): string | undefined {
  const parts = relative(folder, path).split(sep);
  return parts[0] === '..' || isAbsolute(relative(folder, path)) ? undefined : parts.join('/');
}

/** `path` with its links resolved; `undefined` when it leads nowhere. */
export function realPath(path: string): string | undefined {
  return attempt(() => realpathSync.native(path));
}

/** Like `pathInside`, after following links. `folder` must be free of them. */
export function realPathInside(folder: string, path: string): string | undefined {
  const real = realPath(path);
  return real === undefined ? undefined : pathInside(folder, real);
}
