// Finds the pass that holds for a task: one on this very tree, or one on another tree with the same observed inputs.
import { Comparer, type Difference } from '../../record/observed/compare.ts';
import { type Head, ObservationStore } from '../../record/observed/observation.ts';
import { readOutputsSeen } from '../../record/observed/outputs-seen.ts';
import { View } from '../../record/observed/view.ts';
import type { Pass, PassRecord } from '../../record/store.ts';
import { digest } from '../../system/hash.ts';
import type { Repo } from '../../system/repo.ts';
import { stateFile } from '../../system/state.ts';
import type { Tree } from '../../tree/tree.ts';
import type { WorkingTree } from '../../tree/working.ts';

export interface TaskKey {
  /** Which task it is: its script, folder and variables. */
  identity: string;
  /** The identity with all that the verdict depends on but files: tools, installed packages, the environment. */
  context: string;
  /** The context with the tree. A pass is recorded under this. */
  key: string;
  /** The earlier tasks whose output it may use. */
  producers: TaskKey[];
}

/** An earlier pass, and what has changed for it since. */
export interface Candidate {
  pass: Pass;
  head: Head;
  differences: Difference[];
}

/** How many passes on other trees are tried. More would slow every run to help only a switch between many branches. */
const MAX_CANDIDATES = 4;

/** What a task keeps of an earlier writer: which pass made the output that it used, or else where that one writes. */
export function producerStamp(producer: Candidate, isUsed: boolean): string {
  return isUsed || !producer.head.areas ? producer.pass.seen : digest(producer.head.areas);
}

export class Passes {
  readonly store: ObservationStore;
  readonly outputs: Set<string>;
  readonly comparer: Comparer;
  /** By task key: what has passed in this run. */
  readonly fresh = new Map<string, Pass>();
  readonly #repo: Repo;
  readonly #record: PassRecord;
  readonly #found = new Map<string, Candidate[]>();
  #matched: { tree: string; ids: string[] } | undefined;

  constructor(repo: Repo, tree: Tree, working: WorkingTree, record: PassRecord) {
    this.#repo = repo;
    this.#record = record;
    this.store = new ObservationStore(repo);
    this.outputs = readOutputsSeen(repo);
    this.comparer = new Comparer(new View(tree, working), this.store, this.outputs);
  }

  holding(task: TaskKey): Candidate | undefined {
    return this.candidates(task).find(({ differences }) => differences.length === 0);
  }

  /** Newest first, and ending with the one that holds, if any does. */
  candidates(task: TaskKey): Candidate[] {
    let found = this.#found.get(task.key);
    if (found) return found;
    found = [];
    const fresh = this.fresh.get(task.key);
    for (const pass of fresh ? [fresh] : this.#recorded(task)) {
      const head = this.store.head(pass.seen);
      if (!head) continue;
      const differences = fresh ? [] : this.#differences(task, pass, head);
      found.push({ pass, head, differences });
      if (differences.length === 0) break;
    }
    this.#found.set(task.key, found);
    return found;
  }

  add(task: TaskKey, pass: Pass): void {
    this.fresh.set(task.key, pass);
    this.#found.clear();
    this.comparer.forgetIgnoredFiles();
  }

  #recorded({ key, context }: TaskKey): Pass[] {
    const exact = this.#record.passes[key];
    const others = Object.values(this.#record.passes).filter((pass) => pass?.context === context && pass !== exact);
    return [...(exact ? [exact] : []), ...others.sort((a, b) => b.at - a.at).slice(0, MAX_CANDIDATES)];
  }

  /** The cheap questions come first, and one that calls for a whole run ends the search. */
  #differences(task: TaskKey, pass: Pass, head: Head): Difference[] {
    const isSameTree = this.#record.passes[task.key] === pass;
    const questions = [
      () => (isSameTree ? [] : head.gap ? [{ what: 'the tree' }] : this.#inTree(pass.seen, head)),
      () => this.comparer.beyondTree(head, isSameTree),
      () =>
        task.producers.every((each) => this.#isAsBefore(each, head, isSameTree))
          ? []
          : [{ what: 'what an earlier step builds' }],
      () => this.comparer.inDependencies(head),
    ];
    let differences: Difference[] = [];
    for (const ask of questions) if (differences.every(({ parts }) => parts)) differences = differences.concat(ask());
    return differences;
  }

  #isAsBefore(producer: TaskKey, head: Head, isSameTree: boolean): boolean {
    const now = this.holding(producer);
    const then = head.producers[producer.identity];
    // CI may go on after a build that fails.
    if (!now) return isSameTree && then === '';
    return then === producerStamp(now, true) || then === producerStamp(now, false);
  }

  /** Remembered for the last tree, so that a run with nothing changed need not decode a large tree's files. */
  #inTree(id: string, head: Head): Difference[] {
    const file = stateFile<{ tree: string; ids: string[] }>(this.#repo, 'cache/matched', 1);
    const tree = this.comparer.view.tree.id;
    this.#matched ??= file.read();
    if (this.#matched?.tree !== tree || !Array.isArray(this.#matched.ids)) this.#matched = { tree, ids: [] };
    if (this.#matched.ids.includes(id)) return [];
    const differences = this.comparer.inTree(head);
    if (differences.length === 0) {
      this.#matched.ids.push(id);
      file.tryWrite(this.#matched);
    }
    return differences;
  }
}
