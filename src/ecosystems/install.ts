// Where a project's installed packages are, and which ignored paths belong to them.

import { existsSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import { fieldsOf, parseFields } from '../system/fields.ts';
import { readTextFile } from '../system/files.ts';
import { tryGit } from '../system/git.ts';
import { foldersUpFrom, nameOf, parentOf } from '../system/paths.ts';

/** What is asked of some content. */
interface Files {
  readonly files: ReadonlyMap<string, unknown>;
  read(path: string): string | undefined;
}

const LOCKFILE =
  /(^|\/)(package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|bun\.lockb?|(yarn|uv|poetry|pdm|Pipfile|Gemfile|composer|mix)\.lock)$/;
const MANIFEST = /(^|\/)(package\.json|pyproject\.toml|requirements[^/]*\.txt|Gemfile|composer\.json)$/;
const SIGNS_OF_AN_INSTALL = ['.pnp.cjs', '.venv', 'venv', 'vendor/bundle', 'vendor/composer'];

/** What tools keep in `node_modules` about the sources. It could hide a failure. */
export const TOOL_CACHES = ['.cache', '.tmp', '.vite', '.vite-temp', '.vitest', '.experimental-vitest-cache', '.astro'];
export const TOOL_CACHE = new RegExp(`(^|/)node_modules/(${TOOL_CACHES.join('|').replaceAll('.', '\\.')})(/|$)`);
export const INSIDE_AN_INSTALL = /(^|\/)(node_modules|site-packages|\.yarn|vendor)\//;

function hasInstall(root: string, packageFolders: readonly string[]): boolean {
  return packageFolders.some((folder) =>
    ['node_modules', ...SIGNS_OF_AN_INSTALL].some((name) => existsSync(join(root, folder, name))),
  );
}

/** The worktree whose packages the steps get: this one, or when it has none, another with the same lockfiles. */
export function findInstallRoot(root: string, packageFolders: readonly string[], content: Files): string {
  const isAlone = existsSync(join(root, '.git/HEAD')) && !existsSync(join(root, '.git/worktrees'));
  if (isAlone || hasInstall(root, packageFolders)) return root;
  const paths = [...content.files.keys()];
  const lockfiles = paths.filter((path) => LOCKFILE.test(path));
  const deciding = lockfiles.length > 0 ? lockfiles : paths.filter((path) => MANIFEST.test(path));
  const isLender = (other: string): boolean =>
    deciding.length > 0 &&
    hasInstall(other, packageFolders) &&
    deciding.every((path) => readTextFile(join(other, path)) === content.read(path));
  return worktreesOf(root).find(isLender) ?? root;
}

/** Whether the two contents need different installs because of `path`, in which they differ. */
export function decidesInstall(path: string, one: Files, other: Files): boolean {
  if (LOCKFILE.test(path) || /(^|\/)requirements[^/]*\.txt$/.test(path)) return true;
  const dependencies = (content: Files): string =>
    JSON.stringify(Object.entries(parseFields(content.read(path))).filter(([key]) => /dependencies$/i.test(key)));
  return nameOf(path) === 'package.json' && dependencies(one) !== dependencies(other);
}

function worktreesOf(root: string): string[] {
  const lines = (tryGit(root, ['worktree', 'list', '--porcelain']) ?? '').split('\n');
  return lines.filter((line) => line.startsWith('worktree ')).map((line) => line.slice('worktree '.length));
}

/** Without a lockfile of its own, a repository may be a member of a workspace above it, which has its dependencies. */
export function hoistedPackages(root: string, packageFolders: readonly string[], content: Files): string | undefined {
  const above = foldersUpFrom(dirname(root))
    .map((folder) => join(folder, 'node_modules'))
    .filter((folder) => existsSync(folder));
  if (above.length === 0 || [...content.files.keys()].some((path) => !path.includes('/') && LOCKFILE.test(path)))
    return undefined;
  const declared = packageFolders.flatMap((folder) => {
    const { dependencies, devDependencies } = parseFields(content.read(posix.join(folder, 'package.json')));
    return Object.keys({ ...fieldsOf(dependencies), ...fieldsOf(devDependencies) });
  });
  return above.find((folder) => declared.some((name) => existsSync(join(folder, name))));
}

/** Each with the manifests of which one must stand beside it. */
const INSTALLED: [path: RegExp, manifests?: string[]][] = [
  [/(^|\/)(node_modules|\.yarn(\/[^/]+)?|\.pnp\.[^/]+|[^/]+\.egg-info)$/],
  [/(^|\/)(Cargo|Gemfile|composer|uv|poetry)\.lock$/],
  [/(^|\/)(vendor(\/bundle)?|\.bundle)$/, ['go.mod', 'composer.json', 'Gemfile']],
  [/(^|\/)deps$/, ['mix.exs']],
  // An editable install writes these into the package.
  [/(^|\/)(_*version_*\.py|[^/]+\.(cpython-[^/]+|abi3)\.so)$/, ['__init__.py']],
];

/** Those of the `ignored` paths under `root` that an install made, less any that the content has itself. */
export function installedPaths(root: string, ignored: readonly string[], content: Files): string[] {
  const found = new Set(ignored.map((path) => path.replace(/\/$/, '')));
  const folders = new Set<string>();
  for (const path of ['package.json', ...content.files.keys()]) {
    // Not everyone ignores it, and the usual pattern does not match a link.
    if (nameOf(path) === 'package.json') found.add(posix.join(parentOf(path), 'node_modules'));
    for (let folder = parentOf(path); !folders.has(folder); folder = parentOf(folder)) folders.add(folder);
  }
  const isInstalled = (path: string): boolean =>
    existsSync(join(root, path, 'pyvenv.cfg')) ||
    INSTALLED.some(([pattern, manifests]) => {
      const owner = path.replace(pattern, '');
      return owner !== path && (manifests?.some((name) => content.files.has(posix.join(owner, name))) ?? true);
    });
  const paths = [...found].filter(
    (path) =>
      !folders.has(path) &&
      !content.files.has(path) &&
      // The content may lack the package, or hold a link in its place.
      folders.has(parentOf(path).replace(/(^|\/)(\.yarn|vendor)$/, '')) &&
      isInstalled(path) &&
      existsSync(join(root, path)),
  );
  return paths.filter((path) => !paths.some((outer) => path.startsWith(`${outer}/`))).sort();
}
