import { symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { createRepo, workflow } from '../../support/rig.ts';

function project() {
  const repo = createRepo({
    '.github/workflows/ci.yml': workflow('npm test'),
    'package.json': { scripts: { test: 'node test.js' } },
    'test.js': '',
    'src/a.js': 'a',
    'src/b.js': 'b',
    'src/c.js': 'c',
    'src/d.js': 'd',
  });
  const plan = (args = ['--changed'], cwd = '.') => repo.cli(['plan', '--json', ...args], { cwd }).json();
  return { repo, plan };
}

test('holds committed, staged, unstaged and untracked files, deletions and both sides of a rename', () => {
  const { repo, plan } = project();
  repo.git('switch', '-qc', 'work');
  repo.write({ 'committed.js': '' });
  repo.commit();
  repo.git('mv', 'src/a.js', 'src/moved.js');
  repo.write({ 'src/d.js': 'staged' });
  repo.git('add', 'src/d.js');
  repo.write({ 'src/b.js': 'unstaged', 'src/d.js': 'd', 'untracked.js': '' });
  repo.remove('src/c.js');
  const sources = ['a', 'b', 'c', 'd', 'moved'].map((name) => `src/${name}.js`);
  expect(plan().files).toEqual(['committed.js', ...sources, 'untracked.js']);
});

test('leaves out what a pass covers, yet keeps a file that was put back after it', () => {
  const { repo, plan } = project();
  repo.git('switch', '-qc', 'work');
  repo.write({ 'src/a.js': 'new', 'src/b.js': 'new' });
  expect(repo.cli(['verify']).status).toBe(0);
  expect(plan().files).toEqual([]);
  expect(repo.cli(['verify', '--changed']).status).toBe(0);
  repo.write({ 'src/a.js': 'a' });
  expect(plan().files).toEqual(['src/a.js']);
});

test('a commit on a default branch that has no remote hides nothing', () => {
  const { repo, plan } = project();
  repo.write({ 'src/a.js': 'new' });
  repo.commit();
  expect(plan().files).toEqual(['src/a.js']);
});

test('with no base, everything is checked', () => {
  const { repo } = project();
  repo.write({ 'test.js': 'process.exit(1)' });
  repo.commit();
  repo.git('branch', '-m', 'trunk');
  expect(repo.cli(['verify', '--changed']).status).toBe(1);
});

test('paths replace the changed set, and may be folders or deleted files', () => {
  const { repo, plan } = project();
  repo.remove('src/d.js');
  repo.commit();
  repo.addOrigin();
  repo.write({ 'other.js': '' });
  repo.remove('src/c.js');
  symlinkSync(repo.dir, `${repo.base}/link`);
  expect(plan(['.'], 'src').files).toEqual(['src/a.js', 'src/b.js', 'src/c.js']);
  expect(plan(['d.js', '../test.js', `${repo.base}/link/src/a.js`], 'src').files).toEqual([
    'src/a.js',
    'src/d.js',
    'test.js',
  ]);
});

test.each([
  ['src/aa.js', 'does not exist'],
  ['src/*.js', 'does not exist'],
  ['../home', 'outside the repository'],
])('%s is refused', (path, message) => {
  const { status, output } = project().repo.cli(['verify', path]);
  expect([status, output]).toEqual([2, expect.stringContaining(message)]);
});

test('a rule that names no step of CI is refused', () => {
  const { repo } = project();
  repo.write({ '.agents/agentguard.yml': 'scopes: [{ paths: [src], steps: [tset] }]' });
  const { status, output } = repo.cli(['verify', '--changed']);
  expect([status, output]).toEqual([2, expect.stringContaining('Did you mean "test"')]);
});
