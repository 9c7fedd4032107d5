import { join, posix } from 'node:path';
import { statsAt } from '../../../system/files.ts';
import { foldersAbove } from '../../../system/paths.ts';
import type { Tree } from '../../../tree/tree.ts';
import { isTestCode, roleOf } from '../file-role.ts';
import type { Package, PackageGraph } from './graph.ts';

/**
 * The packages whose output is on disk and newer than their sources, their dependencies' sources and the root's
 * settings. Sources go by ctime, which a checkout or a restored mtime cannot turn back.
 */
export function builtPackages(root: string, tree: Tree, graph: PackageGraph): Set<Package> {
  const lastEdit = new Map<Package | undefined, number>();
  const sharedFolders = new Set(graph.packages.flatMap(({ folder }) => foldersAbove(folder)));
  const seenFolders = new Set<string>();
  const note = (owner: Package | undefined, path: string): void => {
    lastEdit.set(owner, Math.max(lastEdit.get(owner) ?? 0, statsAt(join(root, path))?.ctimeMs ?? 0));
  };
  for (const path of tree.files.keys()) {
    const [owner, folder] = [graph.owner(path), posix.dirname(path)];
    if ((!owner && !sharedFolders.has(folder)) || isTestCode(path) || roleOf(path, tree) !== 'input') continue;
    // Some builds write the manifest back, unchanged, after their output. A changed one is in the change anyway.
    if (owner && path === `${owner.folder}/package.json`) continue;
    note(owner, path);
    // A deletion shows only in its folder. The package's own folder also changes when output is made.
    if (owner && folder !== owner.folder && !seenFolders.has(folder)) note(owner, folder);
    seenFolders.add(folder);
  }
  return new Set(
    graph.packages.filter((found) => {
      const sources = [undefined, ...graph.withDependencies([found])].map((source) => lastEdit.get(source) ?? 0);
      const edited = Math.max(...sources);
      return found.outputs?.length && found.outputs.every((path) => (statsAt(join(root, path))?.mtimeMs ?? 0) > edited);
    }),
  );
}
