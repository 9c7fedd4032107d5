// Turns the paths that a task was seen to use into inputs with their states, right after it passed.

import { changedAt, dependencyState } from '../../record/observed/disk-state.ts';
import { type Input, type Observation, sortedInputs } from '../../record/observed/observation.ts';
import { fileState, type View } from '../../record/observed/view.ts';
import type { Sighting, Use } from '../../runner/observe/sighting.ts';
import { statsAt } from '../../system/files.ts';
import { isUnderAny, isWithin, relativeTo } from '../../system/paths.ts';
import { STATE_FOLDER } from '../../system/repo.ts';
import { boundDigest } from '../../tree/bounds.ts';
import type { WorkingTree } from '../../tree/working.ts';
import { DEPENDENCY, OwnWrites, TOOL_CACHE } from './own-writes.ts';
import { type Candidate, producerStamp } from './passes.ts';

export interface CaptureSetting {
  /** Where the task ran: the working tree, or a scratch checkout. */
  onDisk: WorkingTree;
  /** The same content among the working tree's ignored files and installed packages. */
  local: View;
  /** The run's own folder for temporary files. */
  temporary: string;
  startedAt: number;
  isBuild: boolean;
  /** It is not known to write, and its step goes on after it. */
  isFollowed: boolean;
  /** The paths that steps are known to write. This task's are added. */
  outputs: Set<string>;
  /** The passes of the tasks that wrote before it, by their identities. */
  producers: ReadonlyMap<string, Candidate | undefined>;
}

export interface Capture {
  observation: Observation;
  /** The parts that ran. */
  ran: ReadonlySet<string>;
  /** Ignored inputs that changed while the task ran. */
  unsteady: string[];
}

/** A state that no path has: another step was rewriting the file, so what was read is unknown. */
const NEVER_AGAIN = 'moved';
const GIT_FOLDER = /(^|\/)\.git(\/|$)/;
/** Outside the repository, the rest is caches and state that other programs rewrite all the time. */
const CODE_OR_SETTINGS = /\/node_modules\/|\.([cm]?[jt]s|node)$|\/(\.[^/]+|package\.json|tsconfig[^/]*)$/;
const NOT_A_FILE = /^\/(proc|sys|dev|run)\//;
const NO_INPUT = new RegExp(`(^|/)(\\.git|\\${STATE_FOLDER})(/|$)`);

export function captureObservation(sighting: Sighting, setting: CaptureSetting): Capture {
  return new Capturer(sighting, setting).capture();
}

class Capturer {
  readonly #sighting: Sighting;
  readonly #setting: CaptureSetting;
  readonly #own: OwnWrites;
  readonly #lists = {
    files: new Map<string, Input>(),
    others: new Map<string, Input>(),
    dependencies: new Map<string, Input>(),
  };
  readonly #usedProducers = new Set<Candidate | undefined>();
  #gap: string | undefined;
  readonly #unsteady: string[] = [];

  constructor(sighting: Sighting, setting: CaptureSetting) {
    this.#sighting = sighting;
    this.#setting = setting;
    this.#own = new OwnWrites(
      sighting,
      setting.onDisk,
      setting.local.childrenIn(setting.local.tree),
      setting.startedAt,
    );
    this.#gap = sighting.gap ?? (this.#own.remakesTreeFolder ? 'a tracked folder that it makes anew' : undefined);
  }

  capture(): Capture {
    const { bounds, uses, parts } = this.#sighting;
    const { onDisk, outputs, producers, isFollowed, temporary } = this.#setting;
    for (const path of this.#own.outputs) outputs.add(path);
    for (const use of uses) this.#take(use);
    // What it rewrites must come out the same, and what it leaves must stay ignored.
    for (const path of this.#own.treeFiles) this.#takeInside({ kind: 'read', path, wasThere: false }, path);
    for (const path of this.#own.ignoreFiles) this.#takeInside({ kind: 'read', path, wasThere: false }, path);
    for (const path of this.#sighting.madeOnDemand) this.#takeMadeOnDemand(path);

    const { areas, outside } = this.#own;
    const leftForLater = [...areas, ...outside.filter((path) => path.startsWith(`${temporary}/`))];
    if (isFollowed && leftForLater.length > 0) this.#gap ??= 'what it leaves for the next command';

    const gap = this.#gap;
    const readsUnseen = gap !== undefined || bounds.has('names') || bounds.has('code');
    const observation: Observation = {
      gap,
      bounds: Object.fromEntries(gap ? [] : [...bounds].sort().map((bound) => [bound, boundDigest(onDisk, bound)])),
      // With a gap, the tree as a whole is what its output came from.
      files: gap ? [['read', '', onDisk.id]] : sortedInputs(this.#lists.files),
      others: sortedInputs(this.#lists.others),
      dependencies: sortedInputs(this.#lists.dependencies),
      producers: Object.fromEntries(
        [...producers].map(([id, each]) => [
          id,
          each ? producerStamp(each, readsUnseen || this.#usedProducers.has(each)) : '',
        ]),
      ),
      areas: gap || bounds.has('code') ? undefined : [...areas, ...outside],
      // Files that one part leaves may be read by another, and a report would cover only the parts that ran.
      parts: gap || areas.length > 0 || this.#own.treeFiles.length > 0 ? undefined : parts?.kind,
    };
    const ran = new Set(parts?.all.map((part) => relativeTo(onDisk.root, part) ?? part));
    return { observation, ran, unsteady: gap ? [] : this.#unsteady };
  }

  #take(use: Use): void {
    const { onDisk, local, temporary } = this.#setting;
    const inside = relativeTo(onDisk.root, use.path);
    const inRepo = inside ?? relativeTo(local.working.root, use.path);
    if (inRepo === undefined) {
      const isOurs = use.path.startsWith(`${temporary}/`) || NOT_A_FILE.test(use.path) || this.#own.has(use.path);
      if (use.path.startsWith(`${temporary}/temp/`) && !this.#own.has(use.path) && statsAt(use.path))
        this.#gap ??= 'a file in $RUNNER_TEMP';
      if (!isOurs) this.#isGenerated(use.path);
      const isLinkedIn = use.link !== undefined && relativeTo(onDisk.root, use.link) !== undefined;
      if (
        !isOurs &&
        use.kind === 'read' &&
        (isLinkedIn || CODE_OR_SETTINGS.test(use.path)) &&
        !TOOL_CACHE.test(use.path)
      )
        this.#takeDependency(use, use.path, use.path);
    } else if (inside !== undefined) {
      this.#takeInside(use, inside);
    } else if (DEPENDENCY.test(inRepo)) {
      if (!TOOL_CACHE.test(inRepo) && !this.#own.has(use.path)) this.#takeDependency(use, inRepo, use.path);
    } else if (use.kind !== 'stat' && !NO_INPUT.test(inRepo)) {
      this.#gap ??= 'a link out of the scratch checkout';
    }
  }

  #takeInside(use: Use, path: string): void {
    const { onDisk, local } = this.#setting;
    const owners = use.owners && [...use.owners].map((owner) => relativeTo(onDisk.root, owner) ?? owner).sort();
    const nested = [...onDisk.nested.keys()].find((folder) => isWithin(path, folder));
    if (nested) this.#add('files', ['read', nested, fileState('read', onDisk.files.get(nested))]);
    if (onDisk.files.has(path) && use.kind !== 'list' && use.kind !== 'scan') {
      this.#add('files', [use.kind, path, fileState(use.kind, onDisk.files.get(path)), owners]);
    } else if (NO_INPUT.test(path)) {
      if (use.kind === 'read' && GIT_FOLDER.test(path)) this.#gap ??= 'a file that it reads in .git';
    } else if (!TOOL_CACHE.test(path) && !this.#isGenerated(path) && !this.#own.has(use.path)) {
      if (DEPENDENCY.test(path) && !local.childrenIn(local.tree).has(path))
        this.#takeDependency(use, path, `${local.working.root}/${path}`);
      else this.#takeOther(use, path, owners);
    }
  }

  /** A build may go on to change what it made, so only a check's files count. */
  #takeMadeOnDemand(absolute: string): void {
    const { onDisk, local, isBuild } = this.#setting;
    const path = relativeTo(onDisk.root, absolute);
    if (!path || isBuild || onDisk.files.has(path) || DEPENDENCY.test(path) || !statsAt(absolute)) return;
    this.#add('others', ['read', path, local.otherState('read', path)]);
  }

  /** Whether this task or an earlier one wrote it. The earlier one's pass then stands for its content. */
  #isGenerated(path: string): boolean {
    const { producers, outputs } = this.#setting;
    const writers = [...producers.values()].filter(
      (each) => !each?.head.areas || isUnderAny(path, new Set(each.head.areas)),
    );
    for (const writer of writers) this.#usedProducers.add(writer);
    return (writers.length > 0 || isUnderAny(path, this.#own.outputs)) && isUnderAny(path, outputs);
  }

  #takeOther(use: Use, path: string, owners: string[] | undefined): void {
    const { onDisk, local, startedAt } = this.#setting;
    // Also after a run in a scratch checkout: it is closer to CI, so files that only the working tree has cannot undo it.
    const state = local.otherState(use.kind, path);
    const isWatched = use.kind === 'stat' ? !use.wasThere : local.childrenIn(local.tree).has(path);
    const stats = isWatched ? undefined : statsAt(`${onDisk.root}/${path}`);
    const hasMoved = stats ? changedAt(stats) > startedAt && !this.#own.writesIn(path) : !isWatched && use.wasThere;
    if (hasMoved) this.#unsteady.push(path);
    if (!this.#gap || !hasMoved) this.#add('others', [use.kind, path, hasMoved ? NEVER_AGAIN : state, owners]);
  }

  #takeDependency({ kind }: Use, path: string, absolute: string): void {
    const stats = statsAt(absolute);
    const isOutside = path === absolute;
    if (isOutside && !stats?.isFile()) return;
    if (stats && kind === 'read' && changedAt(stats) > this.#setting.startedAt) {
      if (isOutside) return;
      this.#unsteady.push(path);
      this.#add('dependencies', [kind, path, NEVER_AGAIN]);
    } else if (kind !== 'list' || !this.#own.writesIn(path) || path.endsWith('node_modules')) {
      this.#add('dependencies', [kind, path, dependencyState(kind, absolute, stats)]);
    }
  }

  #add(list: 'files' | 'others' | 'dependencies', [kind, path, state, owners]: Input): void {
    const key = `${path} ${kind}`;
    const isShared = !owners || this.#lists[list].has(key);
    this.#lists[list].set(key, isShared ? [kind, path, state] : [kind, path, state, owners]);
  }
}
