import { mkdirSync, symlinkSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { checkLockfile } from '../../src/runner/preflight/lockfile.ts';
import { makeTree } from '../../src/tree/make-tree.ts';
import { createRepo, workflow } from '../support/rig.ts';

function project(files: Record<string, string | object>, manifest = {}) {
  return createRepo({
    '.github/workflows/ci.yml': workflow('npm test'),
    '.gitignore': 'node_modules\n',
    'package.json': { scripts: { test: 'node test.js' }, dependencies: { dep: '^1.0.0' }, ...manifest },
    'test.js': '',
    ...files,
  });
}

const LOCKFILES = {
  npm: {
    'package-lock.json': {
      lockfileVersion: 3,
      packages: {
        '': { dependencies: { dep: '^1.0.0' } },
        'node_modules/dep': { version: '1.2.0' },
        'node_modules/other-platform': { version: '1.0.0', optional: true },
      },
    },
  },
  pnpm: {
    'pnpm-lock.yaml':
      "lockfileVersion: '9.0'\nimporters:\n  .:\n    dependencies:\n      dep:\n        specifier: ^1.0.0\n" +
      '        version: 1.2.0(peer@1.0.0)\npackages:\n  dep@1.2.0:\n    resolution: {}\n',
  },
  'yarn 1': { 'yarn.lock': '# yarn lockfile v1\r\n\r\ndep@^1.0.0, dep@^1.1.0:\r\n  version "1.2.0"\r\n' },
  'yarn 4': { 'yarn.lock': '__metadata:\n  version: 8\n\n"dep@npm:^1.0.0":\n  version: 1.2.0\n' },
  bun: { 'bun.lock': '{ "packages": { "dep": ["dep@1.2.0", "", {}, "sha512-x"], }, }' },
};

describe.each(Object.entries(LOCKFILES))('%s', (name, lockfile) => {
  test('the installed packages must match the lockfile', () => {
    const repo = project(lockfile);
    const mend = `Run \`${name.split(' ')[0]} `;
    expect(repo.cli(['verify'])).toMatchObject({ status: 2, stderr: expect.stringContaining('dep is not installed') });
    repo.write({ 'node_modules/dep/package.json': { version: '1.1.0' } });
    const { status, stderr } = repo.cli(['verify']);
    expect([status, stderr.includes('dep is 1.1.0, not 1.2.0'), stderr.includes(mend)]).toEqual([2, true, true]);
    repo.write({ 'node_modules/dep/package.json': { version: '1.2.0' } });
    expect(repo.cli(['verify']).status).toBe(0);

    repo.write({ 'package.json': { ...JSON.parse(repo.read('package.json')), devDependencies: { added: '1' } } });
    expect(repo.cli(['verify'])).toMatchObject({ status: 2, stderr: expect.stringContaining('asks for added') });
  });

  test('a link may lead into an install, but not to a checkout', () => {
    const verifyWith = (target: string) => {
      const repo = project(lockfile);
      repo.write({ [`../${target}/package.json`]: { version: '1.2.0' } });
      mkdirSync(repo.path('node_modules'));
      symlinkSync(`../../${target}`, repo.path('node_modules/dep'));
      return repo.cli(['verify']);
    };
    expect(verifyWith('dep')).toMatchObject({ status: 2, stderr: expect.stringMatching(/dep is a link.*Run `/s) });
    expect(verifyWith('other/node_modules/dep').status).toBe(0);
  });
});

test('a dependency that is locked as a link may be one', () => {
  const repo = project({
    'package-lock.json': { packages: { 'node_modules/dep': { resolved: 'dep', link: true } } },
    'dep/package.json': { version: '1.2.0' },
  });
  mkdirSync(repo.path('node_modules'));
  symlinkSync('../dep', repo.path('node_modules/dep'));
  expect(repo.cli(['verify']).status).toBe(0);
});

test.each([
  [{ os: ['aix'] }, 0],
  [{ libc: ['other'] }, 0],
  [{ os: [process.platform] }, 2],
])('a stale optional package for %j exits with %i', (platform, status) => {
  const repo = project({ 'bun.lock': { packages: { dep: ['dep@1.2.0'], native: ['native@1.2.0'] } } });
  repo.write({
    'node_modules/dep/package.json': { version: '1.2.0' },
    'node_modules/native/package.json': { version: '1.1.0', ...platform },
  });
  expect(repo.cli(['verify']).status).toBe(status);
});

test("Plug'n'Play: a name inside another name is another package", () => {
  const repo = project(LOCKFILES['yarn 4']);
  const check = (...archives: string[]) => {
    repo.write({ '.pnp.cjs': JSON.stringify(['dep', ...archives.map((name) => `./.yarn/cache/${name}-0a.zip`)]) });
    const files = new Map(['package.json', 'yarn.lock'].map((path) => [path, '100644 0' as const]));
    const tree = makeTree(
      'made-up',
      () => files,
      (path) => Buffer.from(repo.read(path)),
    );
    return checkLockfile(repo.dir, tree, '.', '');
  };
  expect(check('dep-patch', '@a-plugin-dep-npm-3.0.0', 'dep-npm-utils-npm-3.0.0')).toEqual([]);
  expect(() => check('dep-npm-1.1.0', 'other-dep-npm-1.2.0')).toThrow('dep 1.2.0 is not installed');
});

test('an older Node than engines stops the run, and a newer one does not', () => {
  const { status, stderr } = project({}, { engines: { node: '>=99' } }).cli(['verify']);
  expect([status, stderr]).toEqual([2, expect.stringMatching(/package\.json:\d+: Node .* older .*\n.*nvm install 99/)]);
  expect(project({}, { engines: { node: '^12' } }).cli(['verify']).status).toBe(0);
});

test('a lockfile does not matter to checks that use no Node', () => {
  const repo = project({
    ...LOCKFILES.npm,
    '.github/workflows/ci.yml': workflow('sh check.sh'),
    'check.sh': 'grep -q dep package.json\n',
  });
  const [{ id }] = repo.cli(['plan', '--json']).json().steps;
  repo.write({ '.agents/agentguard.yml': { steps: { [id]: { run: true } } } });
  expect(repo.cli(['verify']).status).toBe(0);
});
