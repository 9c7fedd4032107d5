/** Gives the text of a file in the call's folder. */
export type ReadFile = (name: string) => string | undefined;

/** Whether the manifest, or pnpm's catalog, asks for at least this version of an npm package. */
export function asksForAtLeast(read: ReadFile, name: string, major: number, minor: number): boolean {
  const range = new RegExp(`[\\s"'{]${name}['"]?:\\s*['"]?[~^]?(\\d+)\\.(\\d+)`);
  const [, declaredMajor, declaredMinor] = `${read('package.json')}${read('pnpm-workspace.yaml')}`.match(range) ?? [];
  return Number(declaredMajor) > major || (Number(declaredMajor) === major && Number(declaredMinor) >= minor);
}
