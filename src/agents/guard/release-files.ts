import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import { list } from '../../shell/options.ts';
import { foldersAbove } from '../../system/paths.ts';
import { inline } from '../../system/text.ts';
import { peek } from './peek.ts';
import type { RepoFile } from './tool-call.ts';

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
  const folders = foldersAbove(path);
  const tool = RELEASE_TOOLS.find(({ configs, writes }) =>
    list(configs)
      .flatMap((config) => folders.map((folder) => join(repo.root, folder, config)))
      .some((config) => existsSync(config) && (writes?.test(peek(config)) ?? true)),
  );
  const instead = tool?.instead ?? 'Describe the change in the commit message instead.';
  return tool && `${inline(path)} is written by ${tool.name} at release time. ${instead}`;
}
