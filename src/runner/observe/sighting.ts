// Turns a trace into the real paths that a task depended on, and those that it wrote.
import { readdirSync } from 'node:fs';
import { attempt } from '../../system/attempt.ts';
import { readTextFile } from '../../system/files.ts';
import { parentOf } from '../../system/paths.ts';
import type { Bound } from '../../tree/bounds.ts';
import { findGap } from './completeness.ts';
import { LinkFollower } from './links.ts';
import { findParts, type Parts } from './parts.ts';
import type { TraceLine } from './trace.ts';

export interface Use {
  kind: 'read' | 'stat' | 'list' | 'scan';
  /** Absolute, with links resolved. */
  path: string;
  /** It was there when it was read. */
  wasThere: boolean;
  /** The first link on the way to it. */
  link?: string;
  /** The only parts that depend on it. */
  owners?: Set<string>;
}

export interface Sighting {
  /** What may have read files unseen. */
  gap?: string;
  bounds: Set<Bound>;
  uses: Use[];
  /** Files that it wrote or removed. */
  written: Set<string>;
  /** Paths that it removed or made anew, with all that is under them. */
  replaced: Set<string>;
  /** Folders that it made, unless they were there. */
  folders: Set<string>;
  /** Files that it made because they were missing, and then read. The next run will read them as it finds them. */
  madeOnDemand: string[];
  /** Paths that programs which cannot be observed were given. */
  mentioned: Set<string>;
  parts?: Parts;
}

type Owners = readonly string[] | undefined;

const MODULE = /\.([cm]?[jt]sx?|json|node)$|\/[^./]+$/;
const DYNAMIC_IMPORT = /\bimport(?:\s*|\.meta\.resolve)\(\s*(?:['"`](\.\.?\/[^'"`$]+)['"`])?/g;
const STOPS_AT_FAILED_IMPORT = /\/node_modules\/prettier\//;
const INSTALLED_PACKAGE = /^\/.*\/node_modules\/(@[^/]+\/)?[^.@/][^/]*/;
const MAX_COPIED_PATHS = 50_000;

export function readSighting(lines: readonly TraceLine[]): Sighting {
  return new SightingReader(lines).read();
}

function findMadeOnDemand(lines: readonly TraceLine[]): string[] {
  const order = ['stat', 'write', 'read'];
  const progress = new Map<string, number>();
  for (const [, type, path = ''] of lines) {
    const done = progress.get(path) ?? 0;
    if (type === order[done]) progress.set(path, done + 1);
  }
  return [...progress].flatMap(([path, done]) => (done === order.length ? path : []));
}

class SightingReader {
  readonly #lines: readonly TraceLine[];
  readonly #parts: Parts | undefined;
  readonly #links: LinkFollower;
  readonly #uses = new Map<string, Use>();
  readonly #sighting: Sighting;
  readonly #seen = new Set<string>();
  #copied = 0;

  constructor(lines: readonly TraceLine[]) {
    this.#lines = lines;
    this.#parts = findParts(lines);
    this.#links = new LinkFollower(
      new Map(lines.flatMap((line) => (line[1] === 'symlink' ? [[line[2], line[3]]] : []))),
    );
    const [written, replaced, folders] = [new Set<string>(), new Set<string>(), new Set<string>()];
    const parts = this.#parts;
    this.#sighting = {
      gap: findGap(lines),
      bounds: new Set(),
      uses: [],
      written,
      replaced,
      folders,
      madeOnDemand: [],
      mentioned: new Set(),
      parts,
    };
  }

  read(): Sighting {
    for (const line of this.#lines) this.#take(line);
    if (this.#lines.some(([, type]) => type === 'blind-imports')) this.#boundImports();
    const madeOnDemand = findMadeOnDemand(this.#lines).map((path) => this.#links.locate(path));
    return { ...this.#sighting, uses: [...this.#uses.values()], madeOnDemand };
  }

  #take(line: TraceLine): void {
    const [, type, path = ''] = line;
    if (type === 'mention') {
      this.#sighting.mentioned.add(path);
      return;
    }
    // Every test's process loads the same packages, so telling them apart would gain nothing.
    const owners = path.includes('/node_modules/') ? undefined : this.#parts?.ownersOf(line);
    const key = `${type} ${path} ${owners}`;
    if (this.#seen.has(key)) return;
    this.#seen.add(key);
    // Node reads a package's `exports` natively.
    const installed = INSTALLED_PACKAGE.exec(path)?.[0];
    if (installed && type !== 'write') this.#follow('read', `${installed}/package.json`, undefined);
    const { bounds, written, replaced, folders } = this.#sighting;
    switch (type) {
      case 'read':
      case 'subject':
      case 'resolve':
        this.#takeFile(path, owners, type);
        break;
      case 'stat':
      case 'list':
      case 'scan':
        this.#follow(type, path, owners);
        break;
      case 'copy':
        this.#takeAll(path, owners);
        break;
      case 'write':
        written.add(this.#links.locate(path));
        // A write fails where its folder is missing, and goes through a link.
        this.#follow('stat', parentOf(path), owners);
        if (this.#links.follow(path).type === 'file') written.add(this.#follow('stat', path, owners).path);
        break;
      case 'symlink':
      case 'replace':
        replaced.add(this.#links.locate(path));
        break;
      case 'mkdir':
        folders.add(this.#links.locate(path));
        this.#follow('stat', path, owners);
        break;
      case 'bound':
        bounds.add(line[2]);
    }
  }

  #takeFile(path: string, owners: Owners, type: 'read' | 'subject' | 'resolve'): void {
    const found = this.#links.follow(path);
    const use = this.#follow(found.type === 'folder' ? 'stat' : 'read', path, owners);
    use.wasThere ||= type === 'read' && found.type !== 'folder' && !path.includes('/node_modules/');
    if (found.type === 'missing') return;
    // Node reads these natively: a folder's own for its entry point, the nearest one for a module's type.
    if (found.type === 'folder' && type === 'resolve') this.#takeScope(found.path, owners);
    if (found.type === 'file' && type !== 'subject' && MODULE.test(found.path))
      this.#takeScope(parentOf(found.path), owners);
  }

  #takeScope(start: string, owners: Owners): void {
    for (let folder = start; folder !== ''; folder = parentOf(folder)) {
      const manifest = `${folder}/package.json`;
      this.#follow('read', manifest, owners);
      if (this.#links.follow(manifest).type !== 'missing') return;
    }
  }

  #takeAll(path: string, owners: Owners): void {
    const found = this.#links.follow(path);
    this.#follow(found.type === 'folder' ? 'list' : 'read', path, owners);
    for (const name of found.type === 'folder' ? (attempt(() => readdirSync(found.path)) ?? []) : []) {
      if (++this.#copied > MAX_COPIED_PATHS) this.#sighting.gap ??= 'a copy of a very large folder';
      else if (!this.#seen.has(`copy ${found.path}/${name}`)) {
        this.#seen.add(`copy ${found.path}/${name}`);
        // For all the parts, since another may copy it again.
        this.#takeAll(`${found.path}/${name}`, undefined);
      }
    }
  }

  /** Where a failed `import()` leaves no trace, any code file that appears might be what it looked for. */
  #boundImports(): void {
    for (const { kind, path, owners } of [...this.#uses.values()]) {
      if (
        kind !== 'read' ||
        (owners && this.#parts?.kind === 'files') ||
        !/\.[cm]?js$/.test(path) ||
        STOPS_AT_FAILED_IMPORT.test(path)
      )
        continue;
      const isDependency = path.includes('/node_modules/');
      const imports = isDependency ? [] : [...(attempt(() => readTextFile(path)) ?? '').matchAll(DYNAMIC_IMPORT)];
      for (const [, literal] of imports) if (literal) this.#follow('stat', `${parentOf(path)}/${literal}`, undefined);
      if (isDependency || imports.some(([, literal]) => !literal)) this.#sighting.bounds.add('code-names');
    }
  }

  #follow(kind: Use['kind'], path: string, owners: Owners): Use {
    const found = this.#links.follow(path);
    for (const link of found.links) this.#use('stat', link, owners);
    const isListing = kind === 'list' || kind === 'scan';
    const fits = found.type === (isListing ? 'folder' : 'file');
    const use = this.#use(fits ? kind : 'stat', found.path, owners);
    use.link ??= found.links[0];
    return use;
  }

  #use(kind: Use['kind'], path: string, owners: Owners): Use {
    const key = `${kind} ${path}`;
    const use = this.#uses.get(key) ?? { kind, path, wasThere: false, owners: new Set<string>() };
    this.#uses.set(key, use);
    if (!owners) use.owners = undefined;
    for (const owner of owners ?? []) use.owners?.add(owner);
    return use;
  }
}
