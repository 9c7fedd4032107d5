import { closeSync, openSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { temporaryName } from './files.ts';

/**
 * Gives `spawn` the stdin for a child that reads `input`. It is a file, since Node's pipes are sockets and Codex's
 * sandbox forbids closing one half of a socket: the child would wait for the end of its input for ever.
 */
export function withStdin<Result>(
  input: string | Uint8Array | undefined,
  spawn: (stdin: number | 'ignore') => Result,
): Result {
  if (input === undefined) return spawn('ignore');
  const path = temporaryName(join(tmpdir(), 'agentguard-input'));
  let descriptor: number;
  try {
    writeFileSync(path, input, { flag: 'wx', mode: 0o600 });
    descriptor = openSync(path, 'r');
  } finally {
    rmSync(path, { force: true });
  }
  try {
    return spawn(descriptor);
  } finally {
    closeSync(descriptor);
  }
}
