import { posix } from 'node:path';

/** `path`, as a program in `cwd` would write it, from the root. */
export function fromRoot(cwd: string, path: string): string {
  return posix.join(cwd, path).replace(/\/$/, '');
}

/** The reverse of `fromRoot`. */
export function fromFolder(cwd: string, path: string): string {
  return cwd === '.' ? path : posix.relative(`/${cwd}`, `/${path}`) || '.';
}

/** `path` as an argument that no tool takes for a flag, a negation, a file of arguments or a subcommand. */
export function asOperand(cwd: string, path: string): string {
  const relative = fromFolder(cwd, path);
  return /^[\w.]/.test(relative) && /[./]/.test(relative) ? relative : `./${relative}`;
}
