import { basename } from 'node:path';

/** The Node that runs agentguard's own scripts. Inside a client that is one binary, `execPath` is that client. */
export function nodeProgram(): string {
  return /^node/i.test(basename(process.execPath)) ? process.execPath : 'node';
}
