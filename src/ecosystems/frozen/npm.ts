// `npm ci` builds the tree that the manifests ask for, and refuses if that needs anything that is not locked.
import { posix } from 'node:path';
import { type Fields, fieldsOf, isFields } from '../../system/fields.ts';
import { foldersUpFrom } from '../../system/paths.ts';
import { asksFor, first, isOutOfRange, lacksMember } from './differences.ts';
import { DEPENDENCIES, javascriptMembers, javascriptRoot, type Member, nearestWith, rangesIn } from './members.ts';
import type { LockfileRule } from './types.ts';

function placeOf(packages: Fields, from: string, name: string): string | undefined {
  return foldersUpFrom(from || '.')
    .map((dir) => posix.join(dir, 'node_modules', name))
    .find((path) => isFields(packages[path]));
}

function unmet({ dir, file, manifest }: Member, packages: Fields, overrides: string): string | undefined {
  const own = packages[dir === '.' ? '' : dir];
  const madeFor = rangesIn(own, ...DEPENDENCIES);
  // Of a name in two fields, npm takes the one for development.
  return first(rangesIn(manifest, 'dependencies', 'optionalDependencies', 'devDependencies'), ([name, range]) => {
    if (madeFor.get(name) === range || overrides.includes(`"${name}`)) return undefined;
    const place = placeOf(packages, dir, name);
    // An optional one that was asked for before may have been left out for good.
    const mayLack = rangesIn(manifest, 'optionalDependencies').has(name) && (!own || madeFor.has(name));
    if (!place) return mayLack ? undefined : asksFor(file, name, range);
    const { version } = fieldsOf(packages[place]);
    return isOutOfRange(version, range) ? asksFor(file, name, range, version) : undefined;
  });
}

/** Only plain overrides, and not behind a workspace's links, where some versions of npm do not apply them. */
function unmetOverride(overrides: Fields, packages: Fields): string | undefined {
  if (Object.entries(overrides).some(([key, value]) => isFields(value) || key.includes('@', 1))) return undefined;
  const reached = new Set(['']);
  return first(reached, (from) =>
    first(rangesIn(packages[from], ...DEPENDENCIES).keys(), (name) => {
      const place = placeOf(packages, from, name);
      const { version, inBundle, hasShrinkwrap } = fieldsOf(place && packages[place]);
      if (!place || inBundle || hasShrinkwrap) return undefined;
      reached.add(place);
      const range = overrides[name];
      return typeof range === 'string' && isOutOfRange(version, range)
        ? asksFor('overrides', name, range, version)
        : undefined;
    }),
  );
}

/** A locked package needs one that is gone. Not below optional ones, whose needs some versions of npm leave out. */
function lostDependency(packages: Fields, root: Fields | undefined): string | undefined {
  const reached = new Set(['']);
  return first(reached, (from) => {
    const entry = from ? packages[from] : root;
    const needs = from ? rangesIn(entry, 'dependencies') : rangesIn(entry, 'dependencies', 'devDependencies');
    return first(needs, ([name, range]) => {
      if (rangesIn(entry, 'optionalDependencies').has(name)) return undefined;
      const place = placeOf(packages, from, name);
      if (!place) return asksFor(from || 'package.json', name, range);
      const { optional, bundleDependencies, hasShrinkwrap } = fieldsOf(packages[place]);
      if (!optional && !bundleDependencies && !hasShrinkwrap) reached.add(place);
      return undefined;
    });
  });
}

export const NPM: LockfileRule = {
  names: ['npm-shrinkwrap.json', 'package-lock.json'],
  update: 'npm install',
  rootOf(files, folder) {
    const own = nearestWith(files, folder, 'package.json');
    // In a member, it installs that member alone.
    return own === javascriptRoot(files, folder, 'npm') ? own : undefined;
  },
  mismatch(text, files, root) {
    const lock = fieldsOf(JSON.parse(text));
    const members = javascriptMembers(files, root, 'npm');
    const overrides = fieldsOf(members[0]?.manifest.overrides);
    if (!isFields(lock.packages)) {
      const entries = Object.entries(fieldsOf(lock.dependencies));
      const packages = Object.fromEntries(entries.map(([name, entry]) => [`node_modules/${name}`, entry]));
      return members.length === 1
        ? first(members, (one) => unmet(one, packages, JSON.stringify(overrides)))
        : undefined;
    }
    const { packages } = lock;
    const isLinked = ({ dir, manifest: { name } }: Member): boolean =>
      dir === '.' || typeof name !== 'string' || fieldsOf(packages[`node_modules/${name}`]).resolved === dir;
    return (
      first(members, (one) =>
        isLinked(one) ? unmet(one, packages, JSON.stringify(overrides)) : lacksMember(one.manifest.name, one.dir),
      ) ??
      unmetOverride(overrides, packages) ??
      lostDependency(packages, members[0]?.manifest)
    );
  },
};
