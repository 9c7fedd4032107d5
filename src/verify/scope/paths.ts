import { posix } from 'node:path';
import picomatch from 'picomatch';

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

/** For the globs in config. A folder stands for its contents, and a leading `!` leaves out. */
export function globMatcher(globs: readonly string[]): (path: string) => boolean {
  const withContents = (list: string[]): string[] =>
    list.map((glob) => glob.replace(/^\.?\/|\/$/g, '') || '**').flatMap((glob) => [glob, `${glob}/**`]);
  const ignore = withContents(globs.filter((glob) => glob.startsWith('!')).map((glob) => glob.slice(1)));
  const matches = picomatch(withContents(globs.filter((glob) => !glob.startsWith('!'))), { dot: true, ignore });
  return (path) => matches(path);
}
