// Which tool writes a file. Each finder gives a refusal's reason, or `undefined` for a file that people write.
import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import { foldersUpFrom } from '../../shell/files.ts';
import { entryOf, list } from '../../shell/options.ts';
import type { Repo } from '../../system/repo.ts';
import { inline } from '../../system/text.ts';
import { peek, readManifest } from './peek.ts';

export interface RepoFile {
  repo: Repo;
  /** From the root. */
  path: string;
}

/** By the file's name in lower case: the command that brings it up to date. */
const LOCKFILES: Record<string, string> = {
  'package-lock.json': 'npm install',
  'npm-shrinkwrap.json': 'npm install',
  'pnpm-lock.yaml': 'pnpm install',
  'yarn.lock': 'yarn install',
  'bun.lock': 'bun install',
  'bun.lockb': 'bun install',
  'deno.lock': 'deno install',
  'cargo.lock': 'cargo check',
  'go.sum': 'go mod tidy',
  'go.work.sum': 'go work sync',
  'uv.lock': 'uv lock',
  'poetry.lock': 'poetry lock',
  'pdm.lock': 'pdm lock',
  'pipfile.lock': 'pipenv lock',
  'pixi.lock': 'pixi lock',
  'gemfile.lock': 'bundle install',
  'composer.lock': 'composer update <package>',
  'mix.lock': 'mix deps.get',
  'pubspec.lock': 'dart pub get',
  'podfile.lock': 'pod install',
  'package.resolved': 'swift package resolve',
  'packages.lock.json': 'dotnet restore',
  'gradle.lockfile': 'gradle dependencies --write-locks',
  'flake.lock': 'nix flake lock',
  '.terraform.lock.hcl': 'terraform init',
};

export function lockfileReason({ path }: RepoFile): string | undefined {
  const command = entryOf(LOCKFILES, posix.basename(path).toLowerCase());
  return command && `${inline(path)} is a lockfile. Change the manifest instead, then run \`${command}\`.`;
}

interface ReleaseTool {
  name: string;
  /** Any one of these shows that it is in use, if it matches `writes`. */
  configs: string;
  /** For a tool that writes a changelog only when told to. */
  writes?: RegExp;
  instead?: string;
}

const RELEASE_TOOLS: ReleaseTool[] = [
  {
    name: 'Changesets',
    configs: '.changeset/config.json',
    writes: /^(?![\s\S]*"changelog"\s*:\s*false)/,
    instead: 'Describe the change in a new file under .changeset/ instead.',
  },
  {
    name: 'release-please',
    configs:
      'release-please-config.json .release-please-manifest.json .github/release-please.yml .github/workflows/release-please.yml',
  },
  {
    name: 'semantic-release',
    configs: `.releaserc .releaserc.json .releaserc.yml .releaserc.yaml .releaserc.js .releaserc.cjs .releaserc.mjs
      release.config.js release.config.cjs release.config.mjs package.json`,
    writes: /@semantic-release\/changelog/,
  },
  {
    name: 'release-it',
    configs: '.release-it.json .release-it.js .release-it.yml package.json',
    writes: /"?infile"?:/,
  },
  {
    name: 'the version script',
    configs: 'package.json',
    writes: /"(?:standard-version|commit-and-tag-version|changelogen)"/,
  },
  { name: 'Lerna', configs: 'lerna.json', writes: /"conventionalCommits"\s*:\s*true/ },
  {
    name: 'release-plz',
    configs: 'release-plz.toml .release-plz.toml',
    writes: /^(?![\s\S]*changelog_update\s*=\s*false)/,
  },
  {
    name: 'towncrier',
    configs: 'towncrier.toml pyproject.toml',
    writes: /^\[tool\.towncrier\]/m,
    instead: 'Add a news fragment instead.',
  },
  { name: 'Changie', configs: '.changie.yaml .changie.yml', instead: 'Run `changie new` instead.' },
];

export function releaseReason({ repo, path }: RepoFile): string | undefined {
  if (/(?:^|\/)(?:\.release-please-manifest\.json|\.changeset\/pre\.json)$/.test(path)) {
    return `${inline(path)} is written by the release tool. Leave it as it is; the next release updates it.`;
  }
  if (!/^change(?:log|s)\.(?:md|rst)$/i.test(posix.basename(path)) || /^(?:docs?|\.changeset)\//.test(path)) return;
  const folders = foldersUpFrom(posix.dirname(path));
  const tool = RELEASE_TOOLS.find(({ configs, writes }) =>
    list(configs)
      .flatMap((config) => folders.map((folder) => join(repo.root, folder, config)))
      .some((config) => existsSync(config) && (writes?.test(peek(config)) ?? true)),
  );
  const instead = tool?.instead ?? 'Describe the change in the commit message instead.';
  return tool && `${inline(path)} is written by ${tool.name} at release time. ${instead}`;
}

const ALWAYS_OUTPUT = list('.next .nuxt .turbo .svelte-kit .angular .docusaurus .parcel-cache __pycache__');
/** These also name folders of source, so they count only where Git ignores them. */
const OUTPUT_IF_IGNORED =
  list(`dist build out output .output lib es esm cjs umd target coverage htmlcov obj _build _site
  storybook-static`);

export async function buildOutputReason({ repo, path }: RepoFile): Promise<string | undefined> {
  const folders = foldersUpFrom(posix.dirname(path)).reverse().slice(1);
  // Editing a dependency is how a patch for it is made.
  if (folders.some((folder) => /(?:^|\/)(?:node_modules|site-packages)$/.test(folder))) return undefined;
  for (const folder of folders) {
    if (await isOutput(repo, folder, path)) {
      return `${inline(path)} is build output, and the next build overwrites it. Edit the source instead, then build again.`;
    }
  }
  return undefined;
}

async function isOutput(repo: Repo, folder: string, path: string): Promise<boolean> {
  const name = posix.basename(folder);
  if (!OUTPUT_IF_IGNORED.includes(name)) return ALWAYS_OUTPUT.includes(name);
  const parent = posix.dirname(folder);
  if (name === 'dist') {
    const isPackageOutput = typeof readManifest(join(repo.root, parent)).scripts?.build === 'string';
    if (isPackageOutput) return true;
  }
  // Git is asked only when an ignore file names the folder, which keeps it off the common path.
  const naming = new RegExp(`(?:^|/)${name.replace('.', '\\.')}(?:/\\**)?\\s*$`, 'm');
  if (foldersUpFrom(parent).some((above) => naming.test(peek(join(repo.root, above, '.gitignore'))))) {
    const { ignoredPaths } = await import('../../tree/ignored.ts');
    return ignoredPaths(repo, [path, `${folder}/any-file`]).size === 2;
  }
  if (name !== 'dist') return false;
  const { tryGit } = await import('../../system/git.ts');
  return tryGit(repo.root, ['--literal-pathspecs', 'ls-files', '--', folder]) === '';
}
