import { readlinkSync } from 'node:fs';
import { hostname } from 'node:os';
import { attempt } from './attempt.ts';
import { errorCode } from './problem.ts';

export function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) === 'EPERM';
  }
}

/** Process ids mean the same only within one of these. */
export function processSpace(): string {
  return encodeURIComponent(`${hostname()}${attempt(() => readlinkSync('/proc/self/ns/pid')) ?? ''}`);
}
