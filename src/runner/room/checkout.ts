// The files of one room, apart from the installed packages: brought to a snapshot by difference, and searched for changes.
import { chmodSync, existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { attempt } from '../../system/attempt.ts';
import { readTextFile, removeAll, writeByRename } from '../../system/files.ts';
import { nameOf, parentOf } from '../../system/paths.ts';
import { diskPath } from '../../tree/path-bytes.ts';
import { differingPaths, isFolderStamp, type Stamps, scan } from './scan.ts';
import type { Snapshot } from './snapshot.ts';

/** The room's folders beside the checkout, as layers name them. */
export const BESIDE = { home: '/home', tmp: '/tmp', temp: '/temp', work: '/work' };

const CARGO_CACHES = ['deps', 'build', 'incremental', '.fingerprint'];

/** How a room looked when it last held a snapshot and nothing else. */
interface Clean {
  snapshot: Pick<Snapshot, 'id' | 'styleId'>;
  stamps: Stamps;
}

export class Checkout {
  readonly root: string;
  readonly #folder: string;
  readonly #manifest: string;
  readonly #isForeign: (path: string) => boolean;
  /** The folders that hold something which `scan` leaves out. */
  readonly #sheltering = new Set<string>();
  #clean: Clean | undefined;

  /** `root` lies in `folder`/work. `isForeign` picks the paths that someone else looks after. */
  constructor(folder: string, root: string, manifest: string, isForeign: (path: string) => boolean) {
    this.root = root;
    this.#folder = folder;
    this.#manifest = manifest;
    this.#isForeign = isForeign;
    const stored = attempt(() => JSON.parse(readTextFile(manifest) ?? ''));
    this.#clean = attempt(() => ({ snapshot: stored.snapshot, stamps: new Map(stored.stamps) }));
  }

  /** The folder that a layer's path counts from. */
  baseOf(path: string): string {
    return path.startsWith('/') ? this.#folder : this.root;
  }

  scan(): Stamps {
    const isLeftOut = (path: string): boolean => {
      if (this.#folder + path === this.root) return true;
      if (!this.#isForeign(path) && !this.#isCompilerCache(path)) return false;
      for (let folder = parentOf(path); folder !== ''; folder = parentOf(folder)) this.#sheltering.add(folder);
      return true;
    };
    const stamps = scan(this.root, '', new Map(), isLeftOut);
    for (const path of Object.values(BESIDE)) scan(this.#folder, path, stamps, isLeftOut);
    return stamps;
  }

  /** Removes all that differs from a clean room, lets `fill` put back what is missing, and gives the new stamps. */
  reset(snapshot: Snapshot, now: Stamps, fill: () => void): Stamps {
    const clean = this.#clean?.snapshot?.styleId === snapshot.styleId ? this.#clean.stamps : new Map();
    for (const path of differingPaths(clean, now).filter((each) => now.has(each))) {
      const place = diskPath(this.baseOf(path), path);
      if (isFolderStamp(now.get(path)) && this.#sheltering.has(path)) chmodSync(place, 0o755);
      else removeAll(place);
    }
    for (const path of Object.values(BESIDE)) mkdirSync(join(this.#folder, path), { recursive: true });
    mkdirSync(this.root, { recursive: true });
    fill();
    const { id, styleId } = snapshot;
    this.#clean = { snapshot: { id, styleId }, stamps: this.scan() };
    writeByRename(this.#manifest, JSON.stringify({ ...this.#clean, stamps: [...this.#clean.stamps] }));
    return this.#clean.stamps;
  }

  /** These check themselves against the sources, whose times a room never turns back. */
  #isCompilerCache(path: string): boolean {
    const name = nameOf(path);
    if (path.startsWith('/')) return false;
    const hasBeside = (sibling: string): boolean => existsSync(join(this.root, parentOf(path), sibling));
    if (CARGO_CACHES.includes(name)) return /(^|\/)target\//.test(path) && hasBeside('.fingerprint');
    return (
      name === '.gradle' &&
      ['settings.gradle', 'settings.gradle.kts', 'build.gradle', 'build.gradle.kts'].some(hasBeside)
    );
  }
}
