// Each verdict is what the real manager gave on a project like this one.
import { describe, expect, test } from 'vitest';
import { installOf } from '../../src/ecosystems/frozen/calls.ts';
import { refusalOf } from '../../src/ecosystems/frozen/refusal.ts';
import { commandsOf } from '../../src/shell/commands.ts';
import { memoryRepo } from '../support/judge.ts';

function refusal(script: string, files: object) {
  const site = memoryRepo(Object.fromEntries(Object.entries(files).filter(([, content]) => content !== undefined)));
  const install = installOf(commandsOf(script, { cwd: site.root }).commands[0], site);
  return install && refusalOf(install, site.tree);
}

const root = (fields = {}) => ({
  'package.json': { name: 'r', workspaces: ['p/*'], dependencies: { dep: '^1.0.0' }, ...fields },
});
const WORKSPACE = { ...root(), 'p/a/package.json': { name: 'a' } };
const EDITS = {
  nothing: {},
  'met range': root({ dependencies: { dep: '^1.1.0' } }),
  'unmet range': root({ dependencies: { dep: '^2.0.0' } }),
  added: root({ devDependencies: { more: '^1.0.0' } }),
  removed: root({ dependencies: {} }),
  override: root({ overrides: { dep: '2.0.0' }, resolutions: { dep: '2.0.0' } }),
  'new member': { 'p/b/package.json': { name: 'b', dependencies: { dep: '^1.0.0' } } },
  'renamed member': { 'p/a/package.json': { name: 'c' } },
  'removed member': { 'p/a/package.json': undefined },
  'trailing comma': { 'p/a/package.json': '{ "name": "a", }' },
};
const LOCKS = {
  npm: {
    'package-lock.json': {
      packages: {
        '': { dependencies: { dep: '^1.0.0' } },
        'node_modules/a': { link: true, resolved: 'p/a' },
        'node_modules/dep': { version: '1.2.0' },
        'p/a': {},
      },
    },
  },
  pnpm: {
    'pnpm-workspace.yaml': 'packages: [p/*]',
    'pnpm-lock.yaml': `lockfileVersion: '9.0'
importers: { .: { dependencies: { dep: { specifier: ^1.0.0, version: 1.2.0 } } }, p/a: {} }`,
  },
  classic: { 'yarn.lock': 'dep@^1.0.0:\n  version "1.2.0"\n' },
  modern: {
    'yarn.lock': [
      '__metadata:\n  version: 8',
      '"a@workspace:p/a":\n  resolution: "a@workspace:p/a"',
      '"dep@npm:^1.0.0":\n  version: 1.2.0',
      '"r@workspace:.":\n  resolution: "r@workspace:."\n  dependencies:\n    dep: "npm:^1.0.0"',
    ].join('\n\n'),
  },
  bun: {
    'bun.lock': {
      workspaces: { '': { dependencies: { dep: '^1.0.0' } }, 'p/a': { name: 'a' } },
      packages: { a: ['a@workspace:p/a'], dep: ['dep@1.2.0', '', {}] },
    },
  },
};

test.each([
  ['npm ci', 'npm', ['met range', 'removed', 'removed member']],
  ['pnpm install', 'pnpm', ['override', 'renamed member', 'removed member']],
  ['yarn --frozen-lockfile', 'classic', ['removed', 'override', 'new member', 'renamed member', 'removed member']],
  ['yarn', 'modern', []],
  ['bun ci', 'bun', ['met range', 'removed member', 'trailing comma']],
])('%s refuses all but some edits', (script, lock, accepted) => {
  const passing = Object.entries(EDITS).filter(
    ([, edit]) => !refusal(script, { ...WORKSPACE, ...LOCKS[lock], ...edit }),
  );
  expect(passing.map(([name]) => name)).toEqual(['nothing', ...accepted]);
});

test.each([
  ['npm install', 'npm'],
  ['npm ci -w a', 'npm'],
  ['pnpm install --no-frozen-lockfile', 'pnpm'],
  ['npm_config_frozen_lockfile=false pnpm install', 'pnpm'],
  ['pnpm install --filter a', 'pnpm'],
  ['pnpm install -g x', 'pnpm'],
  ['yarn install', 'classic'],
  ['YARN_ENABLE_IMMUTABLE_INSTALLS=false yarn', 'modern'],
  ['yarn install --no-immutable', 'modern'],
  ['bun install', 'bun'],
])('%s is not held to the lockfile', (script, lock) => {
  expect(refusal(script, { ...WORKSPACE, ...LOCKS[lock], ...EDITS.added })).toBeUndefined();
});

test('only some installs need a lockfile', () => {
  const scripts = ['npm ci', 'pnpm i', 'pnpm i --frozen-lockfile', 'yarn --frozen-lockfile', 'bun ci'];
  expect(scripts.filter((script) => refusal(script, root()))).toEqual(['npm ci', 'pnpm i --frozen-lockfile']);
});

test("pnpm's overrides and catalogs must be those of the lockfile", () => {
  const cause = (settings: string) =>
    refusal('pnpm i', {
      ...root({ dependencies: { dep: 'catalog:' } }),
      'pnpm-workspace.yaml': settings,
      'pnpm-lock.yaml': `lockfileVersion: '9.0'
catalogs: { default: { dep: { specifier: ^1.0.0 } } }
importers: { .: { dependencies: { dep: { specifier: 'catalog:' } } } }`,
    })?.cause;
  expect(cause('catalog: { dep: ^1.0.0, unused: ^1.0.0 }')).toBeUndefined();
  expect(cause('catalog: { dep: ^1.1.0 }')).toBe('the catalog asks for dep ^1.1.0, and the lockfile has ^1.0.0');
  expect(cause('overrides: { x: 1.0.0 }')).toBe('overrides asks for x 1.0.0, which the lockfile lacks');
});

describe.each([
  {
    frozen: ['uv sync --locked', 'uv lock --check', 'UV_LOCKED=1 uv sync'],
    loose: ['uv sync', 'uv sync --frozen'],
    file: 'pyproject.toml',
    manifest: '[project]\nname = "r"\nversion = "1.0"\ndependencies = ["aa>=1,<3"]\n[dependency-groups]\ndev = ["bb"]',
    lock: {
      'uv.lock': `[[package]]\nname = "r"\nversion = "1.0"\n[package.metadata]
requires-dist = [{ name = "aa", specifier = ">=1,<3" }]\nrequires-dev = { dev = [{ name = "bb" }] }`,
    },
    accepted: ['aa>=1,<3', 'AA <3.0, >= 1'],
    refused: [
      ['>=1', '>=1.5'],
      ['"bb"', ''],
      ['"1.0"', '"1.1"'],
      ['"r"', '"s"'],
    ],
  },
  {
    frozen: ['poetry install', 'poetry check --lock'],
    loose: ['poetry lock'],
    file: 'pyproject.toml',
    manifest:
      '[tool.poetry]\nname = "r"\nversion = "1.0"\npackage-mode = false\n[tool.poetry.dependencies]\npython = "^3.9"',
    lock: {
      'poetry.lock':
        '[metadata]\nlock-version = "2.1"\ncontent-hash = "c595a0588c25d58f3e3834ad7169126836d262b925fe6ca9b5d540dcf301d254"',
    },
    accepted: ['"1.0"', '"1.1"'],
    refused: [['^3.9', '^3.10']],
  },
  {
    frozen: ['cargo fetch --locked', 'cargo +stable test --frozen'],
    loose: ['cargo test', 'cargo install --locked x'],
    file: 'Cargo.toml',
    manifest: '[package]\nname = "r"\nversion = "1.0.0"\n[dependencies]\nzz = { package = "aa", version = "1" }',
    lock: {
      'Cargo.lock': `[[package]]\nname = "r"\nversion = "1.0.0"\ndependencies = ["aa"]
[[package]]\nname = "aa"\nversion = "1.2.0"\nsource = "registry"`,
    },
    accepted: ['"1"', '">=1.1, <2"'],
    refused: [
      ['"1"', '"2"'],
      ['zz', '#'],
      ['zz', 'bb = "1"\nzz'],
      ['1.0.0', '1.1.0'],
      ['"r"', '"s"'],
    ],
  },
])('$frozen.0', ({ frozen, loose, file, manifest, lock, accepted, refused }) => {
  const edited = ([from, to]: string[]) => ({ ...lock, [file]: manifest.replace(from, to) });

  test('accepts what the lockfile still fits', () => {
    expect(refusal(frozen[0], edited(accepted))).toBeUndefined();
  });

  test.each(refused)('refuses %s as %s', (...edit) => {
    expect([...frozen, ...loose].filter((script) => refusal(script, edited(edit)))).toEqual(frozen);
  });
});

test.each([
  [{ dependencies: { gone: '^1.0.0' } }, true],
  [{ dependencies: { gone: '^1.0.0' }, optionalDependencies: { gone: '^1.0.0' } }, false],
  [{ dependencies: { gone: '^1.0.0' }, bundleDependencies: ['gone'] }, false],
])('npm ci with a locked package that has %j is refused: %j', (fields, isRefused) => {
  const { packages } = LOCKS.npm['package-lock.json'];
  const lock = { packages: { ...packages, 'node_modules/dep': { version: '1.2.0', ...fields } } };
  expect(refusal('npm ci', { ...WORKSPACE, 'package-lock.json': lock }) !== undefined).toBe(isRefused);
});
