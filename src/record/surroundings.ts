import { readlinkSync } from 'node:fs';
import { join, relative } from 'node:path';
import { attempt } from '../system/attempt.ts';
import { entriesOf, readTextFile } from '../system/files.ts';
import { digest } from '../system/hash.ts';
import { realPath } from '../system/inside.ts';
import type { WorkingTree } from '../tree/working.ts';
import { filesUnder, namesIn, stampOf } from './stamp.ts';
import { librariesUnder } from './toolchain.ts';

/** What steps read that is no part of the tree. */
export interface Surroundings {
  /** Installed dependencies, local settings such as `.env`, and what links lead to. */
  digest: string;
  /** Lockfiles that Git ignores. Tools write these on their first run. */
  lockfiles: string[];
}

const LOCAL_SETTINGS = /^\.env($|\.)|^\.npmrc$|\.local($|\.(?!md$))|^go\.work$/;
const LOCKFILES = new Set(['Cargo.lock', 'Gemfile.lock', 'composer.lock', 'uv.lock']);
const INSTALL_RECORDS = [
  'node_modules/.package-lock.json',
  'node_modules/.pnpm/lock.yaml',
  'node_modules/.yarn-integrity',
  'node_modules/.yarn-state.yml',
  'vendor/composer/installed.json',
];
const MAX_FILES_BEHIND_LINK = 5000;

export function readSurroundings(tree: WorkingTree): Surroundings {
  const parts: (string | string[])[] = tree.links.map((link) => behindLink(tree, link));
  const lockfiles: string[] = [];
  for (const folder of tree.packageFolders) {
    const absolute = join(tree.root, folder);
    for (const name of namesIn(absolute)) {
      const path = join(folder, name);
      const content = (): string => digest(path, readTextFile(join(absolute, name)));
      if (name === 'node_modules') parts.push(installedPackages(absolute));
      else if (name === 'vendor') parts.push(installRecords(absolute));
      else if (name === '.venv' || name === 'venv') parts.push(librariesUnder(join(absolute, name)));
      else if (name === '.pnp.cjs' && !tree.files.has(path)) parts.push(stampOf(join(absolute, name)));
      else if (LOCAL_SETTINGS.test(name) && !tree.files.has(path)) parts.push(content());
      else if (LOCKFILES.has(name) && !tree.files.has(path)) lockfiles.push(content());
    }
  }
  return { digest: digest(parts.flat()), lockfiles };
}

function installRecords(folder: string): string[] {
  return INSTALL_RECORDS.map((file) => stampOf(join(folder, file))).filter((stamp) => stamp !== '');
}

/** Dot folders are left out: tools keep their caches there. */
function installedPackages(folder: string): string[] {
  const packagesIn = (parent: string): string[] =>
    entriesOf(parent)
      .filter(({ name }) => !name.startsWith('.'))
      .flatMap((entry) => {
        const path = `${parent}/${entry.name}`;
        if (entry.name.startsWith('@')) return packagesIn(path);
        const version = entry.isSymbolicLink() ? attempt(() => readlinkSync(path)) : stampOf(`${path}/package.json`);
        return `${entry.name} ${version}`;
      });
  return [...installRecords(folder), ...packagesIn(join(folder, 'node_modules'))];
}

/** A link's own content is only a path. What it leads to counts too, unless the tree already holds that. */
function behindLink(tree: WorkingTree, link: string): string[] {
  const target = realPath(join(tree.root, link));
  if (!target || target === '/' || `${tree.root}/`.startsWith(`${target}/`)) return [];
  const inside = relative(tree.root, target);
  if (tree.files.has(inside) || (!inside.startsWith('..') && holdsFolder(tree, inside))) return [];
  return filesUnder(target, ['node_modules', '.git'], MAX_FILES_BEHIND_LINK).map((file) => `${file} ${stampOf(file)}`);
}

function holdsFolder(tree: WorkingTree, folder: string): boolean {
  const prefix = `${folder}/`;
  for (const path of tree.files.keys()) if (path.startsWith(prefix)) return true;
  return false;
}
