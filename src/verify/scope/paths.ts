import { posix } from 'node:path';

/** Whether `path` is `folder` or lies in it. Both are from the root, which is `.`. */
export function isWithin(path: string, folder: string): boolean {
  return folder === '.' || path === folder || path.startsWith(`${folder}/`);
}

/** The folders that hold `path`, nearest first, down to `.`. */
export function foldersAbove(path: string): string[] {
  const folders: string[] = [];
  for (let end = path.lastIndexOf('/'); end > 0; end = path.lastIndexOf('/', end - 1)) folders.push(path.slice(0, end));
  return [...folders, '.'];
}

/** `path`, as a program in `cwd` would write it, from the root. */
export function fromRoot(cwd: string, path: string): string {
  return posix.join(cwd, path).replace(/\/$/, '');
}

export function relativeTo(cwd: string, path: string): string {
  return cwd === '.' ? path : posix.relative(`/${cwd}`, `/${path}`) || '.';
}

/** `path` as an argument that no tool takes for a flag, a negation, a file of arguments or a subcommand. */
export function asOperand(cwd: string, path: string): string {
  const relative = relativeTo(cwd, path);
  return /^[\w.]/.test(relative) && /[./]/.test(relative) ? relative : `./${relative}`;
}
