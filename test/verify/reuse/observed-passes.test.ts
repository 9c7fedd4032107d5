import { readdirSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { failOnBad, KEEP_LOCAL, owedIds, repoWithScripts, verifyStatuses } from '../../support/reuse.ts';
import type { TestRepo } from '../../support/rig.ts';

const NAP = 'Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20)';
const LIST_ROOT = `require('fs').readdirSync('.');`;
const BUILD = `const fs = require('fs'); fs.mkdirSync('dist', { recursive: true }); fs.copyFileSync('src/a.txt', 'dist/a.txt');`;

function builtRepo() {
  return repoWithScripts(
    { lint: 'node lint.js', build: 'node build.js', test: 'node test.js', check: 'node check.js' },
    {
      'lint.js': LIST_ROOT,
      'build.js': BUILD,
      'test.js': failOnBad('dist/a.txt'),
      'check.js': failOnBad('src/b.txt'),
      'src/a.txt': 'one',
      'src/b.txt': 'one',
    },
  );
}

test('an edit reruns only the steps that read the file, or what was built from it', () => {
  const repo = builtRepo();
  verifyStatuses(repo);
  expect(owedIds(repo)).toEqual([]);
  repo.write({ 'src/a.txt': 'two' });
  expect(verifyStatuses(repo)).toEqual({ lint: 'reused', build: 'passed', test: 'passed', check: 'reused' });
  repo.write({ 'src/b.txt': 'two' });
  expect(verifyStatuses(repo)).toEqual({ lint: 'reused', build: 'reused', test: 'reused', check: 'passed' });
  repo.remove('../home/.cache');
  expect(owedIds(repo)).toEqual([]);
});

test('output that is left from other content does not stand for this content', () => {
  const repo = builtRepo();
  repo.write({ 'src/a.txt': 'bad' });
  expect(verifyStatuses(repo).test).toBe('failed');
  repo.write({ 'src/a.txt': 'good' });
  expect(verifyStatuses(repo).test).toBe('passed');
  repo.write({ 'src/a.txt': 'bad' });
  expect(verifyStatuses(repo).test).toBe('failed');
});

test('a commit is judged by its own files, not by those on disk', () => {
  const check = `require('fs').readdirSync('src'); require('fs').existsSync('extra.txt'); ${failOnBad('src/a.txt')}`;
  const repo = repoWithScripts({ test: 'node check.js' }, { 'check.js': check, 'src/a.txt': 'one' });
  verifyStatuses(repo);
  repo.write({ 'README.md': 'Another text\n' });
  const docs = repo.commit();
  for (const path of ['src/a.txt', 'src/new.txt', 'extra.txt']) {
    repo.write({ [path]: 'two' });
    expect(owedIds(repo, '--rev', docs)).toEqual([]);
    const edited = repo.commit();
    repo.git('reset', '-q', '--hard', docs);
    expect(owedIds(repo, '--rev', edited)).toEqual(['test']);
  }
});

test('a forced run that fails strikes the passes on other trees too', () => {
  const repo = repoWithScripts({ test: 'node check.js' });
  repo.write({ 'check.js': `process.exitCode = +require('fs').existsSync('${repo.base}/flaky')` });
  verifyStatuses(repo);
  repo.write({ 'README.md': 'Another text\n', '../flaky': '' });
  expect(verifyStatuses(repo, '--force')).toEqual({ test: 'failed' });
  expect(owedIds(repo)).toEqual(['test']);
});

test("a step's own temporary files do not keep its first pass off the record", () => {
  const check = `const fs = require('fs'), d = fs.mkdtempSync('tmp-'); fs.writeFileSync(d + '/a', ''); fs.writeFileSync('b.tmp', ''); fs.readFileSync('b.tmp'); fs.rmSync(d, { recursive: true }); fs.unlinkSync('b.tmp');`;
  const repo = repoWithScripts({ test: 'node check.js' }, { 'check.js': check });
  expect(repo.cli(['verify', '--json']).json().recorded).toBe(true);
  expect(owedIds(repo)).toEqual([]);
});

test.each([
  ['changed', (repo: TestRepo) => repo.write({ 'local/a.txt': 'bad' })],
  ['removed', (repo: TestRepo) => repo.remove('local/a.txt')],
])('a kept input that is %s after it was read leaves no pass', async (_, act) => {
  const repo = repoWithScripts({ test: 'node check.js' }, { ...KEEP_LOCAL, 'local/a.txt': 'good' });
  const wait = `while (fs.existsSync('${repo.base}') && !fs.existsSync('${repo.base}/go')) ${NAP};`;
  repo.write({
    'check.js': `const fs = require('fs'); ${failOnBad('local/a.txt')} fs.writeSync(1, 'read\\n'); ${wait}`,
  });
  const run = repo.startCli(['verify', '--json']);
  const log = '.agentguard/logs/test.log';
  await vi.waitUntil(() => repo.exists(log) && repo.read(log).includes('read'), { timeout: 60_000 });
  act(repo);
  repo.write({ '../go': '' });
  const result = (await run.ended).json();
  expect([result.recorded, owedIds(repo)]).toEqual([false, ['test']]);
  expect(result.notRecorded).toContain('local/a.txt changed');
});

test('a reused step runs after all when an earlier check leaves another version of a file that it reads', () => {
  const repo = repoWithScripts(
    { lint: 'node lint.js', test: 'node test.js' },
    {
      'lint.js': `require('child_process').execSync('mkdir -p local && cp src/a.txt local/a.txt')`,
      'test.js': failOnBad('local/a.txt'),
      'src/a.txt': 'good',
    },
  );
  expect(verifyStatuses(repo)).toEqual({ lint: 'passed', test: 'passed' });
  repo.write({ 'src/a.txt': 'bad' });
  expect(verifyStatuses(repo)).toEqual({ lint: 'passed', test: 'failed' });
});

test('damaged observations count as no pass', () => {
  const repo = repoWithScripts({ test: 'node check.js' }, { 'check.js': '' });
  verifyStatuses(repo);
  for (const name of readdirSync(repo.path('.agentguard/observed-2')))
    repo.write({ [`.agentguard/observed-2/${name}`]: '[]' });
  expect(verifyStatuses(repo)).toEqual({ test: 'passed' });
  expect(owedIds(repo)).toEqual([]);
});

test('a kept file is an input of a step that once made it for itself', () => {
  const setUp = `const fs = require('fs'); fs.mkdirSync('local', { recursive: true }); if (!fs.existsSync('local/a.txt')) fs.writeFileSync('local/a.txt', 'good');`;
  const repo = repoWithScripts(
    { test: 'node check.js' },
    { ...KEEP_LOCAL, 'check.js': setUp + failOnBad('local/a.txt') },
  );
  expect(verifyStatuses(repo)).toEqual({ test: 'passed' });
  repo.write({ 'local/a.txt': 'bad' });
  expect(verifyStatuses(repo)).toEqual({ test: 'failed' });
});

test('a folder that a step lists and a later one fills does not keep the run off the record', () => {
  const repo = repoWithScripts(
    { lint: 'node lint.js', test: 'node test.js' },
    {
      'lint.js': `require('fs').readdir('local', () => {});`,
      'test.js': `const fs = require('fs'); fs['mkdir' + 'Sync']('local'); fs.writeFileSync('local/a.txt', '');`,
    },
  );
  expect(repo.cli(['verify', '--json']).json()).toMatchObject({ ok: true, recorded: true });
  expect(owedIds(repo)).toEqual([]);
});
