import fc from 'fast-check';
import { expect, test } from 'vitest';
import { byId, CI, ci, commands, job, MANIFEST, running, stepsOf } from '../support/registry.ts';
import { createRepo, workflow } from '../support/rig.ts';

test('an id stays when other steps are added, even before it', () => {
  const steps = stepsOf({
    [CI]: workflow('npm run lint -- --quiet', { run: 'npm run lint', 'working-directory': 'web' }, 'npm run lint'),
    'web/package.json': MANIFEST,
  });
  expect(steps.map((step) => step.id)).toEqual(['lint-quiet', 'lint-web', 'lint']);
});

test('operands are part of an id, so that a second call of a tool cannot take it', () => {
  expect(
    stepsOf({ [CI]: workflow('eslint lib', 'npx eslint src --quiet', 'eslint .') }).map((step) => step.id),
  ).toEqual(['eslint-lib', 'eslint-src', 'eslint']);
});

test('a repeated command runs once, unless its environment differs', () => {
  const jobs = {
    a: job([{ run: 'npm test', 'continue-on-error': true }]),
    b: job(['npm test'], { env: { FORCE_COLOR: 1 } }),
    c: job(['npm test'], { env: { TZ: 'Asia/Tokyo' } }),
  };
  expect(stepsOf({ [CI]: ci(jobs) }).map((step) => [step.id, step.continueOnError])).toEqual([
    ['test', false],
    ['test-c', false],
  ]);
});

test('a step waits only for what writes in its own job', () => {
  const jobs = {
    test: job(['npm test'], { needs: 'build' }),
    build: job(['npm run lint', 'npm run build', 'npm run types']),
  };
  expect(stepsOf({ [CI]: ci(jobs) }).map(({ id, after }) => [id, after])).toEqual([
    ['lint', []],
    ['build', []],
    ['types', ['build']],
    ['test', []],
  ]);
});

test('a check after a skipped rewrite is skipped, and the config can insist', () => {
  const files = { [CI]: workflow('npm ci', 'npm run lint', 'npm install react@17', 'npm test') };
  expect(commands(stepsOf(files))).toEqual(['npm run lint']);
  expect(byId(stepsOf(files), 'test')).toMatchObject({ unchecked: true, approvable: true });
  expect(commands(stepsOf(files, { steps: { test: { run: true } } }))).toEqual(['npm run lint', 'npm test']);
});

test('the installed version stands in for a matrix over versions of a dependency, if it is one of them', () => {
  const plan = (react: string[]) => {
    const jobs = { a: job(['pnpm add react@${{ matrix.react }}', 'npm test'], { strategy: { matrix: { react } } }) };
    return commands(stepsOf({ [CI]: ci(jobs), 'package.json': { ...MANIFEST, dependencies: { react: '^19.1.0' } } }));
  };
  expect([plan(['18.3', '19.0']), plan(['17.0', '18.3'])]).toEqual([['npm test'], []]);
});

test('a build that the install would run comes first', () => {
  const scripts = { ...MANIFEST.scripts, prepare: 'npm run build && (agentguard init --hooks-only || exit 0)' };
  const plan = (install: string) =>
    running(stepsOf({ [CI]: workflow(install, 'npm test'), 'package.json': { scripts } }));
  expect(plan('npm ci')).toMatchObject([{ id: 'build' }, { id: 'test', after: ['build'] }]);
  expect(plan('npm ci --ignore-scripts')).toHaveLength(1);
});

test('a formatter before a clean-tree assertion becomes its check form', () => {
  expect(commands(stepsOf({ [CI]: workflow('prettier --write .', 'git diff --exit-code') }))).toEqual([
    expect.stringContaining('--check'),
    'git diff --exit-code',
  ]);
});

test('the parts of a split script have their own lines', () => {
  const text = 'on: pull_request\njobs:\n  a:\n    steps:\n      - run: |\n          npm ci\n          npm test\n';
  expect(byId(stepsOf({ [CI]: text }), 'test')).toMatchObject({ line: 7, column: 11 });
});

test('the config decides, excuses and orders steps', () => {
  const config = { steps: { smoke: { run: true, after: ['build'], inputs: ['src/**'] }, lint: { skip: 'too slow' } } };
  const steps = stepsOf({ [CI]: ci({ a: job(['npm run smoke', 'npm run lint']), b: job(['npm run build']) }) }, config);
  expect(steps).toMatchObject([
    { id: 'build' },
    { id: 'smoke', decision: 'run', after: ['build'], inputs: ['src/**'] },
    { id: 'lint', decision: 'skip', reason: 'too slow', unchecked: true, tasks: [] },
  ]);
});

test('the config cannot make a publish run', () => {
  const files = { [CI]: workflow('npm publish') };
  expect(running(stepsOf(files, { steps: { [stepsOf(files)[0].id]: { run: true } } }))).toEqual([]);
});

test('agentguard does not call itself, and adds the check of instructions once', () => {
  const config = { instructions: { check: true } };
  const manifest = { scripts: { check: 'agentguard verify' } };
  const steps = stepsOf({ [CI]: workflow('npx agentguard verify', 'npm run check'), 'package.json': manifest }, config);
  expect(steps.map((step) => step.decision)).toEqual(['skip', 'skip', 'run']);
  expect(commands(stepsOf({ [CI]: workflow('agentguard instructions check') }, config))).toHaveLength(1);
});

test('ids are unique and safe, and each step follows those that it waits for', () => {
  const repo = createRepo();
  const script = fc.constantFrom(
    'npm run build',
    'tsc -p b',
    'vite build',
    'npm test',
    'npm run lint',
    'npm ci',
    'é/../x y',
    'true',
  );
  fc.assert(
    fc.property(fc.array(fc.array(script, { maxLength: 5 }), { maxLength: 4 }), (lists) => {
      const jobs = Object.fromEntries(
        lists.map((list, at) => [`j${at}`, job(list, at % 2 ? { needs: `j${at - 1}`, env: { N: at } } : {})]),
      );
      const seen: string[] = [];
      for (const step of stepsOf({ [CI]: ci(jobs) }, {}, repo)) {
        expect(step.id).toMatch(/^[a-z0-9][a-z0-9-]*$/);
        expect(seen).not.toContain(step.id);
        expect(seen).toEqual(expect.arrayContaining(step.after));
        seen.push(step.id);
      }
    }),
    { seed: 1, numRuns: 60 },
  );
});
