import { posix } from 'node:path';
import { isFields } from '../system/fields.ts';
import { isKnown, resolvePath } from './command.ts';

/** The files of a repository that Git does not ignore, by path from the root. A `Tree` is one. */
export interface Files {
  readonly files: ReadonlyMap<string, unknown>;
  read(path: string): string | undefined;
}

/** `path` from the root; `undefined` when it is outside the repository or not known. `cwd` and `root` are absolute. */
export function pathInRepository(root: string, cwd: string, path: string): string | undefined {
  const resolved = resolvePath(cwd, path);
  if (!isKnown(resolved) || !posix.isAbsolute(resolved)) return undefined;
  const relative = posix.relative(root, resolved);
  return relative === '..' || relative.startsWith('../') ? undefined : relative || '.';
}

/** The object in a JSON file; `undefined` when there is no such file, or no object in it. */
export function readJson(files: Files, path: string): Record<string, unknown> | undefined {
  try {
    return asRecord(JSON.parse(files.read(path) ?? ''));
  } catch {
    return undefined;
  }
}

export function asRecord(value: unknown): Record<string, unknown> | undefined {
  return isFields(value) ? value : undefined;
}

/** The strings of a list, or a lone string as a list. */
export function asStrings(value: unknown): string[] {
  return [value].flat().filter((item) => typeof item === 'string');
}
