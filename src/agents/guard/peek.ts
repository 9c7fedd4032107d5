// The guard's reads of the repository: bounded, and never an error.

import { join } from 'node:path';
import { parseFields } from '../../system/fields.ts';
import { readPart } from '../read-part.ts';

const MAX_BYTES = 8 * 1024 * 1024;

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
  return parseFields(peek(join(folder, 'package.json')));
}
