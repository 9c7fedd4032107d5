import { posix } from 'node:path';

/** The folder that holds a path with `/`; the empty string for a name alone. */
export function parentOf(path: string): string {
  return path.slice(0, Math.max(path.lastIndexOf('/'), 0));
}

/** What follows the last `/`. */
export function nameOf(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}

/** Whether `path`, or a folder above it, is one of `paths`. */
export function isUnderAny(path: string, paths: ReadonlySet<string>): boolean {
  if (paths.size === 0) return false;
  for (let each = path; each !== ''; each = parentOf(each)) if (paths.has(each)) return true;
  return false;
}

/** An absolute path as seen from `folder`, which is the empty string; `undefined` when it lies outside. */
export function relativeTo(folder: string, path: string): string | undefined {
  if (path === folder) return '';
  return path.startsWith(folder) && path[folder.length] === '/' ? path.slice(folder.length + 1) : undefined;
}

/** Whether `path` is `folder` or lies in it. Both are from the root, which is `.`. */
export function isWithin(path: string, folder: string): boolean {
  return folder === '.' || path === folder || path.startsWith(`${folder}/`);
}

/** `folder` and each folder above it, up to `.`. */
export function foldersUpFrom(folder: string): string[] {
  const folders = [folder];
  for (let up = posix.dirname(folder); up !== folders.at(-1); up = posix.dirname(up)) folders.push(up);
  return folders;
}

/** The folders that hold `path`, nearest first, up to `.`. */
export function foldersAbove(path: string): string[] {
  return foldersUpFrom(posix.dirname(path));
}
