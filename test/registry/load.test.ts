import { symlinkSync, writeFileSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { buildRegistry } from '../../src/registry/build.ts';
import { loadRegistry } from '../../src/registry/load.ts';
import { openRepo } from '../../src/system/repo.ts';
import { commitTree } from '../../src/tree/stored.ts';
import { workingTree } from '../../src/tree/working.ts';
import { actionsOf, CI, ci, commands, job, MANIFEST } from '../support/registry.ts';
import { createRepo, workflow } from '../support/rig.ts';

vi.mock('../../src/registry/build.ts', { spy: true });

async function load({ dir }, { config = {}, rev = '' } = {}) {
  const repo = openRepo(dir);
  const working = await workingTree(repo);
  const tree = rev ? commitTree(repo, rev, working) : working;
  return commands((await loadRegistry({ repo, tree, config, rev })).steps);
}

test('the registry is built again only when something that it read has changed', async () => {
  const repo = createRepo({ [CI]: workflow('npm run lint'), 'package.json': MANIFEST, 'a.js': '' });
  vi.mocked(buildRegistry).mockClear();
  await load(repo);
  repo.write({ 'a.js': '1' });
  repo.commit();
  expect(await load(repo)).toEqual(['npm run lint']);
  expect(buildRegistry).toHaveBeenCalledTimes(1);

  expect(await load(repo, { config: { steps: { lint: { skip: 'no' } } } })).toEqual([]);
  repo.write({ 'package.json': { scripts: { lint: 'npm publish' } } });
  expect(await load(repo)).toEqual([]);
  expect(await load(repo, { rev: 'HEAD' })).toEqual(['npm run lint']);
  repo.write({ '.github/workflows/new.yml': workflow('eslint .') });
  expect(await load(repo)).toEqual(['eslint .']);
});

test('it follows a link, the branch, the ignore rules and installed programs', async () => {
  const steps = [
    'eslint ${{ github.head_ref }}',
    { run: 'tsc', 'working-directory': 'out' },
    { uses: 'johnnymorganz/stylua-action@v4', with: { args: '--check .' } },
  ];
  const jobs = Object.fromEntries(steps.map((step, at) => [`j${at}`, job([step])]));
  const repo = createRepo({ 'real.yml': ci(jobs), '.github/workflows/README': '', '.gitignore': 'node_modules\n' });
  symlinkSync('../../real.yml', repo.path(CI));
  expect(await load(repo)).not.toContain('tsc');
  repo.git('switch', '-qc', 'next');
  expect(await load(repo)).toContain('eslint next');
  repo.write({ '.git/info/exclude': 'out\n' });
  expect(await load(repo)).toContain('tsc');
  repo.write({ 'node_modules/.bin/stylua': '#!/bin/sh\n' });
  expect(await load(repo)).toContain('stylua --check .');
  repo.write({ 'real.yml': workflow('eslint .') });
  expect(await load(repo)).toEqual(['eslint .']);
});

test('a damaged cache counts as absent', async () => {
  const repo = createRepo({ [CI]: workflow('eslint .') });
  await load(repo);
  const stored = JSON.parse(repo.read('.agentguard/cache/registry'));
  writeFileSync(
    repo.path('.agentguard/cache/registry'),
    JSON.stringify({ ...stored, data: { ...stored.data, answers: 1 } }),
  );
  expect(await load(repo)).toEqual(['eslint .']);
});

test('paths filters follow the changes since the base, and are open without any', async () => {
  const filtered = (folder: string) =>
    ci({ a: job([`eslint ${folder}`, 'eslint both']) }, { on: { pull_request: { paths: [`${folder}/**`] } } });
  const repo = createRepo({ '.github/workflows/a.yml': filtered('a'), '.github/workflows/b.yml': filtered('b') });
  repo.git('switch', '-qc', 'work');
  expect(await load(repo)).toEqual(['eslint a', 'eslint both', 'eslint b']);
  repo.write({ 'b/x': '' });
  expect(await load(repo)).toEqual(['eslint both', 'eslint b']);
  repo.commit();
  expect(await load(repo)).toEqual(['eslint both', 'eslint b']);
  repo.git('branch', '-f', 'main', 'HEAD');
  expect(await load(repo)).toHaveLength(3);
  expect(await load(repo, { rev: 'HEAD~' })).toHaveLength(3);
});

test('paths filters drop jobs, and what only those put before a step', async () => {
  const filtered = (folder: string, steps: string[]) =>
    ci({ a: job(steps) }, { on: { pull_request: { paths: [`${folder}/**`] } } });
  const made = createRepo({
    '.github/workflows/a.yml': filtered('a', ['vite build', 'jest']),
    '.github/workflows/b.yml': filtered('b', ['jest']),
  });
  made.git('switch', '-qc', 'work');
  made.write({ 'b/x': '' });
  const repo = openRepo(made.dir);
  const registry = await loadRegistry({ repo, tree: await workingTree(repo), config: {} });
  expect(actionsOf(registry)).toEqual([['jest']]);
  expect(registry.steps).toMatchObject([{ filtered: true }, { id: 'jest', after: [] }]);
});
