import { statSync } from 'node:fs';
import { readTextFile } from './files.ts';
import { errorCode } from './problem.ts';

const MAX_BYTES = 16 * 1024 * 1024;

export type ReadResult = { text: string; flaw?: undefined } | { text?: undefined; flaw: string };

/** A file's text with LF line ends, or why it has none. */
export function readDocument(path: string): ReadResult {
  try {
    if (statSync(path).size > MAX_BYTES) return { flaw: 'it is larger than the limit of 16 MiB' };
    const text = readTextFile(path);
    if (text === undefined) return { flaw: 'it is not a file' };
    if (text.includes('\0')) return { flaw: 'it is not UTF-8 text' };
    return { text: text.replace(/\r\n?/g, '\n') };
  } catch (error) {
    return { flaw: `it could not be read (${errorCode(error)})` };
  }
}
