import { list } from '../../shell/options.ts';
import type { Catalogue, Tool } from '../tool.ts';

export const SCRIPTS = list('.js .jsx .mjs .cjs .ts .tsx .mts .cts');
const COMPONENTS = list('.vue .svelte .astro');
const WATCH = { '--watch': 'never ends' };
const SNAPSHOTS = list('-u --update --updateSnapshot --update-snapshot --update-snapshots --test-update-snapshots');
const BIOME_FILES = [...SCRIPTS, ...COMPONENTS, ...list('.json .jsonc .css .graphql .gql .html .grit')];

const TSC: Tool = {
  kind: 'typecheck',
  valued: list(`-p --project --outDir --outFile --rootDir --target -t --module -m --moduleResolution --lib --jsx --types
    --declarationDir --tsBuildInfoFile --baseUrl`),
  unsafeOptions: { ...WATCH, '-w': 'never ends', '--init': 'writes a config file' },
  writes: { unless: ['--noEmit', '--noemit'] },
  config: ['tsconfig*.json', 'jsconfig*.json', 'package.json'],
  reads: { extensions: [...SCRIPTS, '.json'] },
};

const BIOME_FIX = list('--write --fix --apply --apply-unsafe --unsafe');

export const JAVASCRIPT: Catalogue = {
  prettier: {
    kind: 'format',
    valued: list(`--config --ignore-path --plugin --parser --log-level --loglevel --cache-location --cache-strategy
      --config-precedence --end-of-line --print-width --tab-width --trailing-comma --arrow-parens --prose-wrap
      --quote-props --stdin-filepath`),
    fixOptions: ['--write', '-w'],
    checkWith: ['--check'],
    fixer: { remove: list('--check -c --list-different -l'), add: ['--write'] },
    perFile: {
      options: ['--ignore-unknown', '--no-error-on-unmatched-pattern'],
      globs: 'unless-file',
      independent: true,
    },
    config: list('.prettierrc* prettier.config.* .prettierignore .editorconfig .gitignore package.json package.yaml'),
  },
  eslint: {
    kind: 'lint',
    aliases: ['eslint_d'],
    valued: list(`-c --config --ext --ignore-path --ignore-pattern -f --format -o --output-file --max-warnings --rule
      --rulesdir --plugin --parser --parser-options --env --global --cache-location --cache-strategy --cache-file --flag
      --resolve-plugins-relative-to --report-unused-disable-directives-severity --report-unused-inline-configs
      --concurrency --fix-type --suppressions-location --suppress-rule`),
    fixOptions: list('--fix --fix-type --suppress-all --suppress-rule --prune-suppressions'),
    checkWith: [],
    fixer: { add: ['--fix'] },
    unsafeOptions: { '--init': 'writes a config file', '--inspect-config': 'never ends' },
    // `--no-warn-ignored` needs a flat config. Rules with type information, and import rules, read other files.
    perFile: { extensionsOption: '--ext', options: ['--no-warn-ignored'], globs: 'unless-file', independent: false },
    config: list('eslint.config.* .eslintrc* .eslintignore eslint-suppressions.json tsconfig*.json package.json'),
  },
  biome: {
    aliases: ['@biomejs/biome', 'rome'],
    valued:
      list(`--config-path --reporter --max-diagnostics --diagnostic-level --log-level --colors --only --skip --since
      --files-max-size --threads`),
    fixOptions: BIOME_FIX,
    checkWith: [],
    fixer: { add: ['--write'] },
    history: ['--changed', '--staged', '--since'],
    perFile: { options: ['--no-errors-on-unmatched', '--files-ignore-unknown=true'], independent: false },
    config: list('biome.json biome.jsonc .biome.json .biome.jsonc .editorconfig .gitignore .ignore package.json'),
    reads: { extensions: BIOME_FILES, native: true },
    commands: {
      'check lint': { kind: 'lint' },
      ci: { kind: 'lint', fixer: { command: 'check', add: ['--write'] } },
      format: {
        kind: 'format',
        perFile: { options: ['--no-errors-on-unmatched', '--files-ignore-unknown=true'], independent: true },
      },
    },
  },
  tsc: { ...TSC, aliases: ['typescript', 'tspc', 'ttsc'] },
  vitest: {
    kind: 'test',
    takesPaths: true,
    valued:
      list(`-c --config -r --root --dir --project --reporter --outputFile --shard -t --testNamePattern --environment
      --pool --mode --exclude --retry --bail --testTimeout --hookTimeout --maxWorkers --minWorkers --workspace
      --coverage.reporter --coverage.provider --coverage.include --coverage.exclude --coverage.reportsDirectory
      --browser.name --sequence.seed --maxConcurrency`),
    fixOptions: SNAPSHOTS,
    checkWith: [],
    unsafeOptions: { ...WATCH, '-w': 'never ends' },
    history: ['--changed'],
    related: { command: 'related', options: ['--run', '--passWithNoTests'] },
    config: list('vitest.config.* vitest.workspace.* vitest.projects.* vite.config.* tsconfig*.json package.json'),
    commands: {
      run: {},
      'related typecheck list': { related: undefined },
      bench: { kind: 'ci-only', does: 'measures speed' },
      'watch dev init': { kind: 'unsafe', does: 'never ends' },
    },
  },
  jest: {
    kind: 'test',
    aliases: ['jest-cli'],
    valued: list(`-c --config --rootDir --roots --projects --selectProjects --ignoreProjects --reporters --shard -t
      --testNamePattern --testPathPattern --testPathPatterns --testPathIgnorePatterns --testMatch --testRegex --env
      --testEnvironment -w --maxWorkers --max-workers --testTimeout --outputFile --coverageDirectory --coverageReporters
      --coverageProvider --collectCoverageFrom --changedSince --cacheDirectory --workerIdleMemoryLimit`),
    fixOptions: SNAPSHOTS,
    checkWith: [],
    unsafeOptions: { ...WATCH, '--watchAll': 'never ends', '--init': 'writes a config file' },
    history: list('-o --onlyChanged --changedSince --lastCommit'),
    related: { options: ['--passWithNoTests', '--findRelatedTests'] },
    config: list('jest.config.* babel.config.* .babelrc* .swcrc tsconfig*.json package.json'),
  },
};
