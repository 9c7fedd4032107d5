// What a task was seen to depend on when it passed. Stored by content, in three pieces: the small head that every
// look at the record needs, and two long lists, of which the dependencies are mostly shared between passes.
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { attempt } from '../../system/attempt.ts';
import { digestBytes } from '../../system/hash.ts';
import type { Repo } from '../../system/repo.ts';
import { writeState } from '../../system/state.ts';
import type { Bound } from '../../tree/bounds.ts';

/** A `scan` is a formatter's listing of the files to check. */
export type InputKind = 'read' | 'stat' | 'list' | 'scan';

/** A path from the root, or an absolute one outside it; what was there; and the only parts that depend on it. */
export type Input = [kind: InputKind, path: string, state: string, owners?: string[]];

/** In the order of their keys, so that the same inputs are stored under the same id. */
export function sortedInputs(byKey: ReadonlyMap<string, Input>): Input[] {
  return [...byKey].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, input]) => input);
}

export interface Head {
  /** What may have read files unseen. With a gap, the pass holds only for the tree that it ran on. */
  gap?: string;
  bounds: Partial<Record<Bound, string>>;
  /** Listings, misses, folders and ignored files: all that a tree's id does not settle. */
  others: Input[];
  /** Ids of the stored lists. */
  files: string;
  dependencies: string;
  fileCount: number;
  /** By the identity of each task that writes before it: that task's `stamp` then. */
  producers: Record<string, string>;
  /** The topmost ignored paths that it writes in, and what it leaves outside; absent when it may write unseen. */
  areas?: string[];
  /** What it can be run again in: single files, test files or packages. */
  parts?: 'files' | 'tests' | 'packages';
}

export interface Observation extends Omit<Head, 'files' | 'dependencies' | 'fileCount'> {
  /** Files of the tree. */
  files: Input[];
  /** What is in `node_modules`, or outside the repository. */
  dependencies: Input[];
}

/** The folder's name carries the format version. */
const FOLDER = 'observed-1';
const PIECES = 3;
const MAX_SPARE_PIECES = 30;

export class ObservationStore {
  readonly #repo: Repo;
  readonly #texts = new Map<string, string>();
  readonly #loaded = new Map<string, unknown>();

  constructor(repo: Repo) {
    this.#repo = repo;
  }

  /** Gives its id. It stays in memory until `save`. */
  add({ files, dependencies, ...rest }: Observation): string {
    const fileCount = files.filter(([kind]) => kind === 'read').length;
    return this.#put({ ...rest, files: this.#put(files), dependencies: this.#put(dependencies), fileCount });
  }

  head(id: string): Head | undefined {
    return this.#get(id) as Head | undefined;
  }

  inputs(id: string): Input[] | undefined {
    return this.#get(id) as Input[] | undefined;
  }

  /** Writes what was added of `ids`. */
  save(ids: Iterable<string>): void {
    for (const id of this.#piecesOf(ids)) {
      const text = this.#texts.get(id);
      if (text !== undefined) writeState(this.#repo, `${FOLDER}/${id}`, text);
    }
  }

  /** Removes all but `ids`, once enough else has gathered to be worth the look. Call with the run lock held. */
  prune(ids: readonly string[]): void {
    const folder = join(this.#repo.stateDir, FOLDER);
    const names = attempt(() => readdirSync(folder)) ?? [];
    if (names.length <= ids.length * PIECES + MAX_SPARE_PIECES) return;
    const kept = this.#piecesOf(ids);
    for (const name of names) if (!kept.has(name)) rmSync(join(folder, name), { force: true, recursive: true });
  }

  #piecesOf(ids: Iterable<string>): Set<string> {
    return new Set([...ids].flatMap((id) => [id, this.head(id)?.files ?? id, this.head(id)?.dependencies ?? id]));
  }

  #put(value: unknown): string {
    const text = JSON.stringify(value);
    const id = digestBytes(text);
    this.#texts.set(id, text);
    this.#loaded.set(id, value);
    return id;
  }

  /** A piece that is missing or damaged counts as absent. */
  #get(id: string): unknown {
    if (!this.#loaded.has(id)) {
      const bytes = attempt(() => readFileSync(join(this.#repo.stateDir, FOLDER, String(id))));
      this.#loaded.set(id, bytes && digestBytes(bytes) === id ? JSON.parse(bytes.toString()) : undefined);
    }
    return this.#loaded.get(id);
  }
}
