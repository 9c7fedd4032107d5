// Whether what a task was seen to depend on is still as it was.
import { remember } from '../../system/memo.ts';
import { isUnderAny } from '../../system/paths.ts';
import { type Bound, boundDigest, boundLabel } from '../../tree/bounds.ts';
import { dependencyState, FOLDER, MISSING, splitNames } from './disk-state.ts';
import type { Head, Input, ObservationStore } from './observation.ts';
import { fileState, type View } from './view.ts';

export interface Difference {
  /** A path, or words for a set of files. */
  what: string;
  /** The parts that must run again; absent when all must. */
  parts?: readonly string[];
}

const UNREADABLE: Difference = { what: 'the record of its inputs' };

export class Comparer {
  readonly view: View;
  readonly #store: ObservationStore;
  readonly #outputs: ReadonlySet<string>;
  readonly #states = new Map<string, string>();
  readonly #otherStates = new Map<string, string>();
  readonly #dependencyLists = new Map<string, Difference[]>();

  /** `outputs` are the ignored paths that steps have been seen to write. */
  constructor(view: View, store: ObservationStore, outputs: ReadonlySet<string>) {
    this.view = view;
    this.#store = store;
    this.#outputs = outputs;
  }

  /** What differs among the tree's files. */
  inTree(head: Head): Difference[] {
    const { tree } = this.view;
    const files = this.#store.inputs(head.files);
    if (!files) return [UNREADABLE];
    const differences: Difference[] = [];
    for (const [kind, path, state, owners] of files) {
      const now = tree.files.get(path);
      if (fileState(kind, now) !== state) differences.push({ what: path, parts: now && owners });
    }
    for (const [bound, state] of Object.entries(head.bounds) as [Bound, string][]) {
      if (remember(this.#states, bound, () => boundDigest(tree, bound)) !== state)
        differences.push({ what: boundLabel(bound) });
    }
    return differences;
  }

  /** What differs among listings, misses and ignored files. */
  beyondTree(head: Head, isSameTree: boolean): Difference[] {
    return head.others.flatMap((input) => this.#differenceAt(input, isSameTree) ?? []);
  }

  inDependencies({ dependencies: id }: Head): Difference[] {
    let differences = this.#dependencyLists.get(id);
    if (!differences) {
      const inputs = this.#store.inputs(id);
      const changed = inputs?.find(([kind, path, state]) => {
        const absolute = path.startsWith('/') ? path : `${this.view.working.root}/${path}`;
        return remember(this.#states, `${kind} ${absolute}`, () => dependencyState(kind, absolute)) !== state;
      });
      differences = inputs ? (changed ? [{ what: changed[1] }] : []) : [UNREADABLE];
      this.#dependencyLists.set(id, differences);
    }
    return differences;
  }

  #differenceAt([kind, path, state, owners]: Input, isSameTree: boolean): Difference | undefined {
    if (isUnderAny(path, this.#outputs)) {
      if (state === MISSING || state === FOLDER || kind === 'scan') return undefined;
      // Output of a step that CI does not run first: which content it came from is unknown, so no other tree will do.
      if (!isSameTree) return { what: path };
      if (kind !== 'read') return undefined;
    }
    const now = remember(this.#otherStates, `${kind} ${path}`, () => this.view.otherState(kind, path));
    if (now === state) return undefined;
    if (!state.startsWith('/') || !now.startsWith('/')) return { what: path, parts: owners };

    const prefix = path === '' ? '' : `${path}/`;
    const onlyIn = (one: string, other: string): string[] => {
      const known = new Set(splitNames(other));
      const paths = splitNames(one).flatMap((name) => (known.has(name) ? [] : prefix + name.slice(1)));
      return paths.filter((each) => !this.#outputs.has(each));
    };
    const [added, removed] = [onlyIn(now, state), onlyIn(state, now)];
    const what = removed[0] ?? added[0];
    if (what === undefined) return undefined;
    const areNewFiles = removed.length === 0 && added.every((each) => this.view.tree.files.has(each));
    return { what, parts: kind === 'scan' ? (areNewFiles ? added : undefined) : owners };
  }

  /** Call after a task ran: it may have written ignored files. */
  forgetIgnoredFiles(): void {
    this.#otherStates.clear();
  }
}
