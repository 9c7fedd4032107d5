import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { failOnBad, owedIds, repoWithScripts, verifyStatuses } from '../../support/reuse.ts';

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
  repo.remove('dist');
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
  const check = `process.exitCode = +require('fs').existsSync(process.env.HOME + '/flaky')`;
  const repo = repoWithScripts({ test: 'node check.js' }, { 'check.js': check });
  verifyStatuses(repo);
  repo.write({ 'README.md': 'Another text\n', '../home/flaky': '' });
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
  ['changed', `fs.writeFileSync('local/a.txt', 'bad')`],
  ['removed', `fs.unlinkSync('local/a.txt')`],
])('an ignored input that is %s after it was read leaves no pass', (_, action) => {
  const check = `${failOnBad('local/a.txt')} require('fs').writeFileSync('../read', ''); while (!require('fs').existsSync('../go')) ${NAP};`;
  const repo = repoWithScripts({ test: 'node check.js' }, { 'check.js': check, 'local/a.txt': 'good' });
  const editor = `while (!fs.existsSync('../read')) ${NAP}; ${action}; fs.writeFileSync('../go', '')`;
  repo.start(process.execPath, ['-e', editor]);
  expect(repo.cli(['verify', '--json']).json()).toMatchObject({
    recorded: false,
    notRecorded: 'local/a.txt changed while test ran',
  });
  expect(owedIds(repo)).toEqual(['test']);
});

test('a reused step runs after all when another step rewrites an ignored file that it reads', () => {
  const repo = repoWithScripts(
    { lint: 'node lint.js', test: 'node test.js' },
    {
      'lint.js': `require('child_process').execSync('cmp -s src/a.txt local/a.txt || cp src/a.txt local/a.txt')`,
      'test.js': failOnBad('local/a.txt'),
      'src/a.txt': 'good',
      'local/a.txt': 'good',
    },
  );
  verifyStatuses(repo);
  repo.write({ 'src/a.txt': 'bad' });
  expect(verifyStatuses(repo)).toEqual({ lint: 'passed', test: 'failed' });
});

test('damaged observations count as no pass', () => {
  const repo = repoWithScripts({ test: 'node check.js' }, { 'check.js': '' });
  verifyStatuses(repo);
  for (const name of readdirSync(repo.path('.agentguard/observed-1')))
    repo.write({ [`.agentguard/observed-1/${name}`]: '[]' });
  expect(verifyStatuses(repo)).toEqual({ test: 'passed' });
  expect(owedIds(repo)).toEqual([]);
});

test('an ignored file that a step once made is still an input of the steps that read it', () => {
  const setUp = `const fs = require('fs'); fs.mkdirSync('local', { recursive: true }); if (!fs.existsSync('local/a.txt')) fs.writeFileSync('local/a.txt', 'good');`;
  const repo = repoWithScripts({ test: 'node check.js' }, { 'check.js': setUp + failOnBad('local/a.txt') });
  verifyStatuses(repo);
  repo.write({ 'local/a.txt': 'bad' });
  expect(verifyStatuses(repo)).toEqual({ test: 'failed' });
});

test('a folder that a step lists while another fills it does not keep the run off the record', () => {
  // Each waits for the other, but not for ever, as one core runs them in turn.
  const until = (condition: string) => `for (let turn = 0; turn < 200 && !(${condition}); turn++) ${NAP};`;
  const hasEnded = `fs.readFileSync('.agentguard/logs/lint.log', 'utf8')`;
  const repo = repoWithScripts(
    { lint: 'node lint.js', test: 'node test.js' },
    {
      'lint.js': `const fs = require('fs'); ${until(`fs.existsSync('local')`)} fs.readdir('local', () => console.log('listed'));`,
      'test.js': `const fs = require('fs'); fs['mkdir' + 'Sync']('local'); ${until(`fs.existsSync('.agentguard/logs/lint.log') && ${hasEnded}`)}`,
    },
  );
  expect(repo.cli(['verify', '--json']).json()).toMatchObject({ ok: true, recorded: true });
  expect(owedIds(repo)).toEqual([]);
});
