import { type FSWatcher, lstatSync, watch } from 'node:fs';
import { posix } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { attempt } from '../system/attempt.ts';
import { type Repo, STATE_FOLDER } from '../system/repo.ts';
import { ignoredPaths } from './ignored.ts';
import { diskPath } from './path-bytes.ts';
import { entryAt, pathsOnDisk, type WorkingTree, workingTree } from './working.ts';

/** Watches are a scarce resource of the user's. Past this many folders, a folder's mtime alone raises doubt. */
const MAX_WATCHED_FOLDERS = 6000;

export interface Disturbance {
  /** The tree now. */
  tree: WorkingTree;
  /** Added, deleted, or with other content. */
  changed: string[];
  /** Written, yet with the same content as before. */
  rewritten: string[];
  /** Made and removed again. Ends with `/` where only the folder is known. */
  transient: string[];
}

/** Sees what a content hash cannot: an edit that was undone, and a file that came and went. */
export class TreeWatch {
  readonly #repo: Repo;
  readonly #watchers = new Map<string, FSWatcher>();
  readonly #named = new Set<string>();
  #tree: WorkingTree;
  #fileStamps: Map<string, string | undefined>;
  #folderStamps: Map<string, string | undefined>;

  constructor(repo: Repo, tree: WorkingTree) {
    this.#repo = repo;
    this.#tree = tree;
    const paths = pathsOnDisk(tree);
    const folders = foldersOf(paths);
    for (const folder of folders.slice(0, MAX_WATCHED_FOLDERS)) this.#watchFolder(folder);
    this.#fileStamps = this.#stamp(paths);
    this.#folderStamps = this.#stamp(folders);
  }

  /** What happened since the start or the last call. */
  async check(): Promise<Disturbance> {
    const before = { tree: this.#tree, files: this.#fileStamps, folders: this.#folderStamps };
    const tree = await workingTree(this.#repo, before.tree.root);
    await nextTurn();
    const paths = pathsOnDisk(tree);
    this.#tree = tree;
    this.#fileStamps = this.#stamp(paths);
    this.#folderStamps = this.#stamp(before.folders.keys());

    const differs = (path: string): boolean => entryAt(before.tree, path) !== entryAt(tree, path);
    const changed = tree.id === before.tree.id ? [] : [...new Set([...before.files.keys(), ...paths])].filter(differs);
    const rewritten = paths.filter((path) => before.files.get(path) !== this.#fileStamps.get(path) && !differs(path));
    const unwatched = [...before.folders]
      .filter(([folder, stamp]) => !this.#watchers.has(folder) && stamp !== this.#folderStamps.get(folder))
      .map(([folder]) => `${folder}/`);
    const gone = [...this.#named].filter((path) => !before.files.has(path) && !this.#stampOf(path));
    this.#named.clear();
    return { tree, changed: changed.sort(), rewritten, transient: [...this.#notIgnored(gone), ...unwatched] };
  }

  close(): void {
    for (const watcher of this.#watchers.values()) watcher.close();
  }

  #notIgnored(paths: string[]): string[] {
    // What has gone may have been a file or a folder, and a pattern may name only folders.
    const ignored = ignoredPaths(this.#repo, [...paths, ...paths.map((path) => `${path}/`)], this.#tree.root);
    return paths.filter((path) => !ignored.has(path) && !ignored.has(`${path}/`) && !path.startsWith(STATE_FOLDER));
  }

  #watchFolder(folder: string): void {
    const watcher = attempt(() =>
      watch(diskPath(this.#tree.root, folder), { persistent: false }, (event, name) => {
        // A folder reports a change of its own attributes under its own name.
        const isItself = name === posix.basename(folder === '.' ? this.#tree.root : folder);
        if (event === 'rename' && name && !isItself) this.#named.add(posix.join(folder, name));
      }),
    );
    if (watcher)
      this.#watchers.set(
        folder,
        watcher.on('error', () => this.#watchers.delete(folder)),
      );
  }

  #stamp(paths: Iterable<string>): Map<string, string | undefined> {
    return new Map(Array.from(paths, (path) => [path, this.#stampOf(path)]));
  }

  #stampOf(path: string): string | undefined {
    const stats = attempt(() => lstatSync(diskPath(this.#tree.root, path), { bigint: true, throwIfNoEntry: false }));
    return stats && `${stats.ctimeNs} ${stats.ino}`;
  }
}

/** Shallowest first. */
function foldersOf(paths: readonly string[]): string[] {
  const folders = new Set(['.']);
  for (const path of paths) {
    for (let folder = posix.dirname(path); !folders.has(folder); folder = posix.dirname(folder)) folders.add(folder);
  }
  return [...folders].sort((a, b) => a.length - b.length);
}
