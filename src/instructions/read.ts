import { statSync } from 'node:fs';
import { join } from 'node:path';
import { readTextFile } from '../system/files.ts';
import { errorCode } from '../system/problem.ts';

const MAX_BYTES = 16 * 1024 * 1024;

export type ReadResult = { text: string; flaw?: undefined } | { text?: undefined; flaw: string };

/** A file's text with LF line ends, or why it has none. */
export function readDocument(root: string, path: string): ReadResult {
  try {
    if (statSync(join(root, path)).size > MAX_BYTES) return { flaw: 'it is larger than the limit of 16 MiB' };
    const text = readTextFile(join(root, path));
    if (text === undefined) return { flaw: 'it is not a file' };
    if (text.includes('\0')) return { flaw: 'it is not UTF-8 text' };
    return { text: text.replace(/\r\n?/g, '\n') };
  } catch (error) {
    return { flaw: `it could not be read (${errorCode(error)})` };
  }
}
