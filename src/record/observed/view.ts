import { statsAt } from '../../system/files.ts';
import { nameOf, parentOf } from '../../system/paths.ts';
import { type Entry, modeOf, type Tree } from '../../tree/tree.ts';
import type { WorkingTree } from '../../tree/working.ts';
import { FOLDER, ignoredState, isSandboxMount, joinNames, MISSING, namesAt } from './disk-state.ts';
import type { InputKind } from './observation.ts';

const TYPE_LETTERS = { '100644': 'f', '100755': 'f', '120000': 'l', '160000': 'd' } as const;

export function fileState(kind: InputKind, entry: Entry | undefined): string {
  if (!entry) return MISSING;
  return kind === 'stat' && modeOf(entry).startsWith('100') ? modeOf(entry) : entry;
}

/** What a task would find if `tree` were checked out in the working tree's place, among the same ignored files. */
export class View {
  readonly tree: Tree;
  readonly working: WorkingTree;
  readonly #children = new Map<Tree, Map<string, Set<string>>>();

  constructor(tree: Tree, working: WorkingTree) {
    this.tree = tree;
    this.working = working;
  }

  /** Of anything but a file of the tree. The root is the empty path. */
  otherState(kind: InputKind, path: string): string {
    const absolute = `${this.working.root}/${path}`.replace(/\/$/, '');
    if (isSandboxMount(absolute) && !this.childrenIn(this.tree).has(path)) return MISSING;
    const isListing = kind === 'list' || kind === 'scan';
    if (this.tree.id === this.working.id) {
      return isListing && statsAt(absolute)?.isDirectory()
        ? joinNames(namesAt(absolute))
        : ignoredState(kind, absolute);
    }
    const [stored, onDisk] = [this.childrenIn(this.tree).get(path), this.childrenIn(this.working).get(path)];
    const entry = this.tree.files.get(path);
    if (entry && modeOf(entry) !== '160000') return entry;
    if (!stored && !entry && (onDisk || this.working.files.has(path))) return MISSING;
    if (!isListing) return stored ? FOLDER : ignoredState(kind, absolute);
    if (!stored && !statsAt(absolute)?.isDirectory()) return ignoredState(kind, absolute);
    return joinNames(new Set([...(stored ?? []), ...namesAt(absolute).filter((name) => !onDisk?.has(name))]));
  }

  /** The names in each of a tree's folders, as `namesAt` spells them. */
  childrenIn(tree: Tree): ReadonlyMap<string, ReadonlySet<string>> {
    let folders = this.#children.get(tree);
    if (folders) return folders;
    folders = new Map([['', new Set<string>()]]);
    for (const [file, entry] of tree.files) {
      let letter: string = TYPE_LETTERS[modeOf(entry)];
      for (let path = file, isNew = true; isNew; path = parentOf(path), letter = 'd') {
        const known: Set<string> | undefined = folders.get(parentOf(path));
        isNew = !known;
        folders.set(parentOf(path), (known ?? new Set<string>()).add(letter + nameOf(path)));
      }
    }
    this.#children.set(tree, folders);
    return folders;
  }
}
