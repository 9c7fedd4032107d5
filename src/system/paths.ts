/** The folder that holds a path with `/`; the empty string for a name alone. */
export function parentOf(path: string): string {
  return path.slice(0, Math.max(path.lastIndexOf('/'), 0));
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
