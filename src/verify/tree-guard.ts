import { posix } from 'node:path';
import type { Step } from '../registry/step.ts';
import type { Sighting } from '../runner/observe/sighting.ts';
import { protectUncommitted, rescueOverwritten } from '../runner/rescue.ts';
import { isUnderAny } from '../system/paths.ts';
import type { Repo } from '../system/repo.ts';
import { type StateFile, stateFile } from '../system/state.ts';
import { type Disturbance, TreeWatch } from '../tree/watch.ts';
import type { WorkingTree } from '../tree/working.ts';
import type { Modification } from './events.ts';
import type { Run } from './run-task.ts';

/** By step id: the files that it rewrote unchanged, and the folders where files came and went, on its last run. */
type Habits = Record<string, string[]>;

/** Watches the tree while steps run: what they changed, what can be had back, and whether their passes can stand. */
export class TreeGuard {
  readonly modified: Modification[] = [];
  /** Why no pass of this run can be trusted, although the content is as it was. */
  doubt: string | undefined;
  readonly #repo: Repo;
  readonly #watch: TreeWatch;
  readonly #isWorkingTree: boolean;
  readonly #habitsFile: StateFile<Habits>;
  readonly #habits: Map<string, string[]>;
  #tree: WorkingTree;

  constructor(repo: Repo, tree: WorkingTree) {
    this.#repo = repo;
    this.#tree = tree;
    this.#isWorkingTree = tree.root === repo.root;
    this.#habitsFile = stateFile(repo, 'cache/habits', 1);
    this.#habits = new Map(Object.entries(this.#habitsFile.read() ?? {}));
    if (this.#isWorkingTree) protectUncommitted(repo, tree);
    this.#watch = new TreeWatch(repo, tree);
  }

  /** Call when no step is running, with those that ran since the last call. Gives the paths whose content changed. */
  async check(steps: readonly Step[], sightings: Run['sightings']): Promise<string[]> {
    const disturbance = await this.#watch.check();
    this.#tree = disturbance.tree;
    const ids = steps.map(({ id }) => id);
    for (const path of disturbance.changed) {
      if (!this.modified.some((known) => known.path === path)) this.modified.push({ path, steps: ids });
    }
    this.doubt ??= this.#doubtFrom(this.#unexplained(disturbance, sightings), steps);
    const traces = [...disturbance.rewritten, ...disturbance.transient.map(folderOf)];
    for (const id of ids) this.#habits.set(id, [...new Set(traces)]);
    return disturbance.changed;
  }

  /** Call after the last `check`. */
  close(): void {
    this.#watch.close();
    this.#habitsFile.tryWrite(Object.fromEntries([...this.#habits].filter(([, traces]) => traces.length > 0)));
    if (!this.#isWorkingTree) return;
    const rescued = rescueOverwritten(this.#repo, this.#tree);
    for (const modification of this.modified) modification.rescued = rescued.get(modification.path);
  }

  /** Leaves out the temporary files that a task was seen to make, and the files that a generator was seen to write. */
  #unexplained(disturbance: Disturbance, sightings: Run['sightings']): Disturbance {
    const isOwn = (path: string, sighting: Sighting): boolean => {
      const absolute = `${this.#tree.root}/${path}`;
      return (
        sighting.written.has(absolute) || sighting.folders.has(absolute) || isUnderAny(absolute, sighting.replaced)
      );
    };
    return {
      ...disturbance,
      rewritten: disturbance.rewritten.filter(
        (path) => !sightings.some(({ task, read }) => task.writes && isOwn(path, read())),
      ),
      transient: disturbance.transient.filter((path) => !sightings.some(({ read }) => isOwn(path, read()))),
    };
  }

  /** Someone's undone edit looks just like a step's own doing, except that a step does the same on every run. */
  #doubtFrom({ rewritten, transient }: Disturbance, steps: readonly Step[]): string | undefined {
    const habitsOf = (some: readonly Step[]): Set<string> =>
      new Set(some.flatMap(({ id }) => this.#habits.get(id) ?? []));
    const regenerated = habitsOf(steps.filter((step) => step.tasks.some((task) => task.writes)));
    const isGenerator = steps.length > 0 && steps.every((step) => step.assertsCleanTree);
    const undone = isGenerator ? undefined : rewritten.find((path) => !regenerated.has(path));
    if (undone) return `${undone} changed during the run, and changed back`;
    const usual = habitsOf(steps);
    const fleeting = isGenerator ? undefined : transient.find((path) => !usual.has(folderOf(path)));
    return fleeting && `${fleeting.endsWith('/') ? `a file in ${fleeting}` : fleeting} came and went during the run`;
  }
}

function folderOf(transient: string): string {
  return transient.endsWith('/') ? transient : `${posix.dirname(transient)}/`;
}
