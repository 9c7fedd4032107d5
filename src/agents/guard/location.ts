import { realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, isAbsolute, join, relative, sep } from 'node:path';
import { attempt } from '../../system/attempt.ts';
import { readPart } from '../read-part.ts';

const MAX_BYTES = 8 * 1024 * 1024;

export function expandHome(path: string): string {
  return path.replace(/^~(?=$|\/)/, () => homedir());
}

/** Where an absolute path really leads. Its end need not exist. */
export function realPath(path: string): string {
  const missing: string[] = [];
  for (let start = path; start !== dirname(start) && missing.length < 256; start = dirname(start)) {
    try {
      return join(realpathSync.native(start), ...missing);
    } catch {
      missing.unshift(basename(start));
    }
  }
  return path;
}

/** `path` from `folder`, with `/`; `undefined` when it is outside. */
export function pathWithin(folder: string, path: string): string | undefined {
  const parts = relative(folder, path).split(sep);
  return parts[0] === '..' || isAbsolute(parts.join(sep)) ? undefined : parts.join('/') || '.';
}

/** The start of a file's text. What cannot be read is empty, and the tool will report that itself. */
export function peek(path: string, most = MAX_BYTES): string {
  return readPart(path, 'head', most);
}

export interface Manifest {
  packageManager?: unknown;
  devEngines?: { packageManager?: unknown };
  scripts?: Record<string, unknown>;
}

export function readManifest(folder: string): Manifest {
  return attempt(() => JSON.parse(peek(join(folder, 'package.json')) || '{}')) ?? {};
}
