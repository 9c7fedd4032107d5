import { join } from 'node:path';
import { expect, test } from 'vitest';
import { portable } from '../support/agents.ts';
import { createRepo, PROJECT, workflow } from '../support/rig.ts';

const manifest = (range: string) => ({
  'package.json': { name: 'p', scripts: { test: 'node --test' }, dependencies: { tiny: range } },
});

function project(steps: (string | object)[] = ['npm ci'], files = {}) {
  return createRepo({
    '.github/workflows/ci.yml': workflow(...steps, 'npm test'),
    '.gitignore': 'node_modules\n',
    'a.test.js': '',
    ...manifest('^1.0.0'),
    'package-lock.json': {
      packages: { '': { dependencies: { tiny: '^1.0.0' } }, 'node_modules/tiny': { version: '1.0.0' } },
    },
    'node_modules/tiny/package.json': { version: '1.0.0' },
    ...files,
  });
}

const REASON =
  'package-lock.json: package.json asks for tiny ^2.0.0, and the lockfile has 1.0.0. Run `npm install`, and commit the lockfile.';

test("a range that the lockfile does not meet fails CI's install, and nothing else runs", () => {
  const repo = project();
  expect(repo.cli(['verify', '--json']).json()).toMatchObject({
    ok: true,
    checks: { total: 1 },
    steps: [{ id: 'test' }],
  });
  const { id } = repo.cli(['plan', '--json']).json().steps[0];
  repo.write(manifest('^2.0.0'));
  repo.remove('node_modules');
  for (const scope of [[], ['--changed'], ['--step', 'test']]) {
    const { status, json } = repo.cli(['verify', '--json', ...scope]);
    expect([status, json().steps]).toEqual([1, [{ id, status: 'failed', ms: 0, command: 'npm ci', reason: REASON }]]);
  }
  const record = repo.cli(['record', '--json']).json();
  expect(record).toMatchObject({ verified: false, complete: false });
  expect(record.steps[0]).toMatchObject({ id, state: 'owed', reason: `it fails on ${REASON}` });
});

test('the hooks judge what is committed or pushed', () => {
  const repo = project();
  const hook = (name: string, input = '') =>
    repo.run(process.execPath, [join(PROJECT, 'dist/hook.cjs'), 'git', name], { input });
  repo.git('checkout', '-qb', 'topic');
  repo.write(manifest('^2.0.0'));
  expect(hook('pre-commit').status).toBe(0);
  repo.git('add', '-A');
  repo.write(manifest('^1.0.0'));
  expect(hook('pre-commit')).toMatchObject({ status: 1, stderr: expect.stringContaining('^2.0.0') });
  repo.git('commit', '-qm', 'range');
  const line = `refs/heads/topic ${repo.git('rev-parse', 'HEAD')} refs/heads/topic ${'0'.repeat(40)}\n`;
  expect(hook('pre-push', line)).toMatchObject({ status: 1, stderr: expect.stringContaining('^2.0.0') });
});

test.each([[['npm install']], [[]]])('a package.json that is not JSON fails after %j', (steps) => {
  const { status, json } = project(steps, { 'package.json': '{\n  "name": "p",\n}\n' }).cli(['verify', '--json']);
  expect([status, json().steps[0].reason]).toEqual([
    1,
    'package.json:2:14: it is not valid JSON. Remove the trailing comma.',
  ]);
});

const isRefused = (steps: (string | object)[], files = {}) =>
  project(steps, { ...manifest('^2.0.0'), ...files })
    .cli(['record', '--json'])
    .stdout.includes('it fails on');

test.each([
  ['a composite action', { uses: './.github/actions/setup' }],
  ['an install action', { uses: 'bahmutov/npm-install@v1' }],
  ['a script of several lines', 'npm i -fg npm\nnpm ci\nnpm run test'],
])('an install counts in %s', (_, step) => {
  const action = 'runs: { using: composite, steps: [{ run: npm ci, shell: bash }] }';
  expect(isRefused([step], { '.github/actions/setup/action.yml': action })).toBe(true);
});

test.each([
  ['it has a fallback', ['npm ci || npm install']],
  ['CI goes on', [{ run: 'npm ci', 'continue-on-error': true }]],
  ['a pull request does not run it', [{ run: 'npm ci', if: "github.event_name == 'push'" }]],
  ['the job has updated the lockfile', ['npm install --package-lock-only', 'npm ci']],
  ['the job has edited the manifest', ["sed -i 's/2/1/' package.json", 'npm ci']],
  ['the action is told to', [{ uses: 'bahmutov/npm-install@v1', with: { useLockFile: false } }]],
])('an install does not fail when %s', (_, steps) => {
  expect(isRefused(steps)).toBe(false);
});

test('the gate holds a turn to the install', () => {
  const repo = project();
  const { id } = repo.cli(['plan', '--json']).json().steps[0];
  const agent = portable(repo);
  agent.start();
  repo.write(manifest('^2.0.0'));
  expect(agent.end().reason).toContain(`Owed: ${id}\n`);
});
