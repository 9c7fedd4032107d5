import { list } from '../../shell/options.ts';
import type { Catalogue, Tool } from '../tool.ts';
import {
  BENCHMARK,
  BUILD,
  CHECK,
  checksWith,
  each,
  fixesWith,
  formatsUnless,
  formatsWith,
  GLUE,
  INSTALL,
  LINT,
  ONLINE,
  RELOCK,
  REWRITE,
  TEST,
  TYPECHECK,
  UPLOAD,
  unsafe,
  WATCH,
} from './entries.ts';

const SNAPSHOTS = list(
  '-u --update --snapshot --updateSnapshot --update-snapshot --update-snapshots --test-update-snapshots',
);
const TEST_RUNNER: Tool = { kind: 'test', fixOptions: SNAPSHOTS, checkWith: [], unsafeOptions: WATCH };

const TSC: Tool = {
  kind: 'typecheck',
  unsafeOptions: { ...WATCH, '-w': 'never ends', '--init': 'writes a config file' },
  writes: { unless: ['--noEmit', '--noemit', '-noEmit'] },
};

/** Formatters, linters, type checkers and test runners. */
export const JAVASCRIPT: Catalogue = {
  prettier: formatsWith('--write -w', '--check -c --list-different -l'),
  oxfmt: { ...formatsUnless('--check --list-different'), fixOptions: ['--write'] },
  dprint: {
    valued: ['--config', '-c'],
    commands: {
      check: { kind: 'format', fixer: { command: 'fmt' } },
      fmt: { kind: 'format', fixesUnless: [], checkCommand: 'check' },
    },
  },
  'pretty-quick': { ...formatsUnless('--check'), history: true },
  'sort-package-json': formatsUnless('--check -c'),
  eslint: {
    ...fixesWith('lint', '--fix --fix-type --suppress-all --suppress-rule --prune-suppressions'),
    aliases: ['eslint_d'],
    valued: ['--fix-type', '--suppress-rule'],
    unsafeOptions: { '--init': 'writes a config file', '--inspect-config': 'never ends' },
  },
  biome: {
    ...fixesWith('lint', '--write --fix --apply --apply-unsafe --unsafe'),
    aliases: ['@biomejs/biome', 'rome'],
    valued: ['--config-path'],
    history: ['--changed', '--staged', '--since'],
    commands: {
      'check lint': LINT,
      ci: { kind: 'lint', fixer: { command: 'check', add: ['--write'] } },
      format: { kind: 'format' },
    },
  },
  oxlint: {
    ...fixesWith('lint', '--fix --fix-suggestions --fix-dangerously'),
    unsafeOptions: { '--init': 'writes a config file' },
  },
  markdownlint: { ...fixesWith('lint', '--fix -f'), aliases: ['markdownlint-cli'] },
  'yarn-deduplicate': checksWith('--list -l', REWRITE),
  'prettier-package-json': formatsWith('--write', '--list-different -l'),
  'nuxt-content-twoslash': { commands: { verify: TYPECHECK } },
  intent: { aliases: ['@tanstack/intent'], commands: { validate: LINT } },
  ...each(
    `xo standard semistandard ts-standard standardx neostandard tslint stylelint markdownlint-cli2 textlint
    ember-template-lint solhint sherif npm-groovy-lint rslint tsslint`,
    fixesWith('lint', '--fix'),
  ),
  ...each(
    `jshint jscs htmlhint html-validate lit-analyzer alex write-good secretlint lockfile-lint npmPkgJsonLint ls-lint jscpd
    depcheck dependency-check depcruise dependency-cruiser madge dpdm ts-prune ts-unused-exports unimported publint
    es-check installed-check check-engine ejslint pug-lint sass-lint coffeelint graphql-schema-linter validate-peer-dependencies
    editorconfig-checker ec package-check renovate-config-validator lint-md case-police vnu htmllint svglint lintspaces
    check-dependency-version-consistency check-peer-dependencies detect-circular-deps skott are-the-types-wrong
    find-unused-sass-variables fusv validate-package-exports pkg-ok npm-package-json-lint eslint-config-prettier
    eslint-find-rules jshint-cli eclint fallow ls-engines konsistent tsgolint yaml-lint
    check-node-version dockerfilelint dockerlint markuplint
    circular-dependency-scanner good-fences action-validator`,
    LINT,
  ),
  jsonlint: { kind: 'lint', fixOptions: ['-i', '--in-place'] },
  remark: { kind: 'lint', aliases: ['remark-cli'], fixOptions: ['-o', '--output'] },
  knip: { kind: 'lint', fixOptions: list('--fix --fix-type --allow-remove-files'), unsafeOptions: WATCH },
  cspell: { kind: 'lint', aliases: ['cspell-cli'] },
  attw: { ...CHECK, aliases: ['@arethetypeswrong/cli'] },
  commitlint: { kind: 'lint', aliases: ['@commitlint/cli'], history: true },
  manypkg: { aliases: ['@manypkg/cli'], commands: { check: LINT, fix: REWRITE, upgrade: RELOCK } },
  syncpack: {
    commands: {
      'lint list-mismatches lint-semver-ranges list': LINT,
      'fix fix-mismatches update': REWRITE,
      format: formatsUnless('--check'),
    },
  },
  ultracite: { commands: { 'check lint': LINT, 'fix format': REWRITE } },
  gts: { commands: { 'lint check': LINT, fix: REWRITE } },
  ...each('spectral redocly swagger-cli ajv', { commands: { 'lint validate test': LINT } }),
  ...each('size-limit bundlesize bundlewatch license-checker license-checker-rseidelsohn licensee', CHECK),
  ...each('import-size bundle-size package-size cost-of-modules es-check-min check-export-map test262-harness', CHECK),
  ...each('bundlemon pkg-size-action bundle-stats relative-ci-agent', UPLOAD),
  ...each('markdown-link-check linkinator audit-ci better-npm-audit check-audit improved-yarn-audit', ONLINE),

  tsc: { ...TSC, aliases: ['typescript', 'tsc6', 'tspc', 'ttsc'] },
  ...each('tsgo vue-tsc glint ember-tsc ngc', TSC),
  ...each(
    'tsd tstyche dtslint type-coverage svelte-check tsc-files tsc-strict typings-tester check-dts tsd-lite ts-readme-check attest astro-check',
    {
      ...TYPECHECK,
      unsafeOptions: WATCH,
    },
  ),
  flow: { ...TYPECHECK, commands: { 'check full-check status focus-check': {} } },

  vitest: {
    ...TEST_RUNNER,
    takesPaths: true,
    valued: list('-c --config -r --root --dir --project --reporter -t --testNamePattern --mode'),
    unsafeOptions: { ...WATCH, '-w': 'never ends' },
    history: ['--changed'],
    commands: { 'run related typecheck list': {}, bench: BENCHMARK, 'watch dev init': unsafe('never ends') },
  },
  jest: {
    ...TEST_RUNNER,
    aliases: ['jest-cli'],
    unsafeOptions: { ...WATCH, '--watchAll': 'never ends', '--init': 'writes a config file' },
    history: list('-o --onlyChanged --changedSince --lastCommit'),
  },
  mocha: {
    ...TEST,
    aliases: ['_mocha', 'ts-mocha', 'electron-mocha'],
    unsafeOptions: { ...WATCH, '-w': 'never ends' },
  },
  ...each('ava tap borp rstest japa', TEST_RUNNER),
  ...each(
    'tape uvu jasmine qunit lab nodeunit poku brittle zora wtr web-test-runner testem test-storybook bnt better-node-test tropic riteway baretest teenytest vows jasmine-node jasmine-browser-runner mochify playwright-test pw-test polendina oletus testcafe nightwatch',
    {
      ...TEST,
      unsafeOptions: WATCH,
    },
  ),
  cucumber: { ...TEST, aliases: ['cucumber-js'], unsafeOptions: { '--publish': 'publishes' } },
  'vscode-test': { ...TEST, needs: 'an editor that it downloads' },
  ...each('start-server-and-test start-test server-test wait-on', { ...TEST, needs: 'a running server' }),
  wdio: { ...TEST, aliases: ['@wdio/cli'], takesPaths: true, commands: { 'config install': INSTALL } },
  karma: { commands: { start: TEST } },
  playwright: {
    aliases: ['@playwright/test', 'playwright-core'],
    commands: {
      test: { ...TEST_RUNNER, unsafeOptions: { '--ui': 'never ends' } },
      'install install-deps': INSTALL,
      'merge-reports show-report': UPLOAD,
    },
  },
  cypress: {
    commands: {
      run: { ...TEST, unsafeOptions: { '--record': 'uploads' } },
      'install verify': INSTALL,
      'info version cache': GLUE,
    },
  },
  ...each('c8 nyc', { commands: { 'check-coverage report': CHECK, 'merge instrument': BUILD } }),
  ...each(
    'tap-spec tap-dot tap-min tap-arc tap-parser tap-mocha-reporter faucet snazzy pino-pretty envinfo is-ci gzip-size brotli-size tap-summary tap-nyc tap-difflet colortape',
    GLUE,
  ),
  ...each('lint-staged nano-staged', unsafe('applies fixes to staged files')),
  agentguard: {
    kind: 'ci-only',
    does: 'would run these checks again',
    takesPaths: true,
    commands: { parity: CHECK, instructions: { commands: { check: CHECK, show: GLUE } }, plan: GLUE },
  },
};
