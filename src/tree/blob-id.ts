import { createHash, type Hash } from 'node:crypto';
import { closeSync, constants, openSync, readSync } from 'node:fs';

export type Algorithm = 'sha1' | 'sha256';

export function algorithmOf(blob: string): Algorithm {
  return blob.length === 64 ? 'sha256' : 'sha1';
}

/** The id that Git gives these bytes, with no filter applied. */
export function blobId(algorithm: Algorithm, content: Buffer): string {
  return blobHash(algorithm, content.length).update(content).digest('hex');
}

export function blobHash(algorithm: Algorithm, size: number): Hash {
  return createHash(algorithm).update(`blob ${size}\0`);
}

let chunk: Buffer | undefined;

/** Feeds a file of any size to `hash`. It does not wait on a FIFO that took the file's place. */
export function hashFile(hash: Hash, path: string | Buffer): string {
  chunk ??= Buffer.allocUnsafe(1 << 20);
  const file = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  try {
    for (let length = readSync(file, chunk); length > 0; length = readSync(file, chunk)) {
      hash.update(chunk.subarray(0, length));
    }
    return hash.digest('hex');
  } finally {
    closeSync(file);
  }
}
