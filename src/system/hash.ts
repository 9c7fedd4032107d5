import { createHash } from 'node:crypto';

/** A short digest of plain data. The order of object keys counts. */
export function digest(...values: unknown[]): string {
  return digestBytes(JSON.stringify(values));
}

export function digestBytes(content: string | Uint8Array): string {
  return createHash('sha256').update(content).digest('hex').slice(0, 32);
}
