import { CLOCK_SLACK_MS } from '../../record/outputs.ts';
import type { Sighting } from '../../runner/observe/sighting.ts';
import { statsAt } from '../../system/files.ts';
import { isUnderAny, parentOf, relativeTo } from '../../system/paths.ts';
import type { WorkingTree } from '../../tree/working.ts';

export const DEPENDENCY = /(^|\/)node_modules(\/|$)/;
export const TOOL_CACHE = /(^|\/)node_modules\/\.(cache|vite[^/]*|tmp|experimental-vitest-cache)(\/|$)/;

export function isBornSince(path: string, time: number): boolean {
  return (statsAt(path)?.birthtimeMs ?? 0) >= time - CLOCK_SLACK_MS;
}

/** What a task wrote itself. None of it is an input, except for files of the tree. Paths are from the root. */
export class OwnWrites {
  readonly treeFiles: string[] = [];
  /** Ignored files and folders that it left, as exactly as is known. */
  readonly outputs = new Set<string>();
  /** The topmost ignored paths that it left something in. */
  readonly areas: string[];
  /** What it left outside the repository. */
  readonly outside: string[] = [];
  /** The files that decide whether its output is ignored. */
  readonly ignoreFiles = new Set<string>();
  /** Any file added to such a folder would be lost on the next run. */
  readonly remakesTreeFolder: boolean = false;
  readonly #files: ReadonlySet<string>;
  readonly #subtrees: Set<string>;
  readonly #folders = new Set<string>();

  constructor(sighting: Sighting, tree: WorkingTree, treeFolders: ReadonlyMap<string, unknown>, startedAt: number) {
    const isNew = (folder: string): boolean => !statsAt(folder) || isBornSince(folder, startedAt);
    // A file may be opened for writing and only read.
    this.#files = new Set(
      [...sighting.written].filter((file) => (statsAt(file)?.ctimeMs ?? startedAt) >= startedAt - CLOCK_SLACK_MS),
    );
    this.#subtrees = new Set([...sighting.replaced, ...[...sighting.folders].filter(isNew)]);
    const areas = new Set<string>();
    for (const absolute of [...this.#files, ...this.#subtrees]) {
      const path = relativeTo(tree.root, absolute);
      if (TOOL_CACHE.test(absolute)) continue;
      if (path === undefined) {
        if (!absolute.startsWith('/dev/') && !isUnderAny(parentOf(absolute), this.#subtrees) && statsAt(absolute))
          this.outside.push(absolute);
        continue;
      }
      this.#folders.add(parentOf(path));
      if (tree.files.has(path)) this.treeFiles.push(path);
      else if (treeFolders.has(path))
        this.remakesTreeFolder = this.#subtrees.delete(absolute) || this.remakesTreeFolder;
      else {
        let [area, output] = [path, path];
        for (let above = parentOf(path); !treeFolders.has(above) && !DEPENDENCY.test(above); above = parentOf(above)) {
          area = above;
          if (isNew(`${tree.root}/${above}`)) output = above;
        }
        if (!statsAt(`${tree.root}/${area}`)) continue;
        areas.add(area);
        this.outputs.add(output);
      }
    }
    this.areas = [...areas].sort();
    for (const area of areas) {
      for (let folder = area; folder !== ''; ) {
        folder = parentOf(folder);
        this.ignoreFiles.add(folder === '' ? '.gitignore' : `${folder}/.gitignore`);
      }
    }
  }

  has(absolute: string): boolean {
    return this.#files.has(absolute) || isUnderAny(absolute, this.#subtrees);
  }

  writesIn(folder: string): boolean {
    return this.#folders.has(folder);
  }
}
