import type { Workspace } from './workspace.ts';

/** The tracked files that match, in Git's order. */
export function trackedFiles(workspace: Workspace, pattern: RegExp) {
  return workspace
    .git('ls-files', '-z')
    .split('\0')
    .filter((path) => pattern.test(path));
}

/** The TypeScript source of the repository's own packages, without tests. */
export function sourceFiles(workspace: Workspace) {
  return trackedFiles(workspace, /^(packages\/[^/]+\/)?src\/.*\.ts$/).filter(
    (path) => !/test|mock|\.d\.ts$/.test(path),
  );
}

/** `amount` items at even steps through the list, so that nobody picks them. */
export function spread<Item>(items: Item[], amount: number) {
  return Array.from({ length: amount }, (_, index) => items[Math.floor(((index + 0.5) * items.length) / amount)]);
}
