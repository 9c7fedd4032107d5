import { posix } from 'node:path';
import { decodeText } from '../system/files.ts';
import { digestBytes } from '../system/hash.ts';
import { joinRecords, splitRecords } from './path-bytes.ts';
import { type Entry, modeOf, type Tree } from './tree.ts';

export type Files = ReadonlyMap<string, Entry>;
export type ReadBytes = (path: string, entry: Entry) => Buffer | undefined;

const MAX_LINKS = 8;

export function serializeFiles(files: Files): Buffer {
  return joinRecords([...files.keys()].sort().map((path) => `${files.get(path)}\t${path}`));
}

export function parseFiles(bytes: Buffer): Map<string, Entry> {
  return new Map(
    splitRecords(bytes).map((record) => {
      const tab = record.indexOf('\t');
      return [record.slice(tab + 1), record.slice(0, tab) as Entry];
    }),
  );
}

export function treeId(files: Files): string {
  return digestBytes(serializeFiles(files));
}

/** A Tree whose file map is built on first use, and whose `read` follows links that stay inside it. */
export function makeTree(id: string, loadFiles: () => Files, readBytes: ReadBytes): Tree {
  let loaded: Files | undefined;
  const files = (): Files => {
    loaded ??= loadFiles();
    return loaded;
  };
  const read = (path: string, linksLeft: number): string | undefined => {
    const entry = files().get(path);
    const bytes = entry && modeOf(entry) !== '160000' ? readBytes(path, entry) : undefined;
    if (!entry || !bytes) return undefined;
    if (modeOf(entry) !== '120000') return decodeText(bytes);
    return linksLeft > 0 ? read(posix.join(posix.dirname(path), bytes.toString()), linksLeft - 1) : undefined;
  };
  return {
    id,
    get files() {
      return files();
    },
    read: (path) => read(path, MAX_LINKS),
  };
}
