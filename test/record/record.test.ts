import * as fs from 'node:fs';
import { delimiter, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { repoWithChecks, statusesOf } from '../support/checks.ts';
import { CLI } from '../support/rig.ts';

const GREP = 'grep good src/a.txt';

function verified(...args: Parameters<typeof repoWithChecks>) {
  const repo = repoWithChecks(...args);
  expect(repo.cli(['verify', '--json']).json()).toMatchObject({ ok: true, recorded: true });
  return repo;
}

describe('a pass holds', () => {
  test('through add, commit and a return to earlier content', () => {
    const repo = verified({ test: GREP });
    repo.write({ 'src/a.txt': 'good too\n' });
    expect(repo.cli(['record', '--json']).json()).toMatchObject({
      verified: false,
      owed: ['test'],
      changed: ['src/a.txt'],
    });
    expect(repo.statuses()).toEqual({ test: 'passed' });
    repo.commit();
    expect(repo.cli(['verify']).stdout).toContain('Nothing had to run');
    repo.git('checkout', '-q', 'HEAD~');
    expect(repo.statuses()).toEqual({ test: 'reused' });
    expect(repo.statuses('--force')).toEqual({ test: 'passed' });
  });

  test('through a package script and a hook’s environment', () => {
    const repo = verified({ test: GREP }, { files: { 'package.json': { scripts: { owed: `node ${CLI} record` } } } });
    expect(repo.run('npm', ['run', 'owed']).status).toBe(0);
    const PATH = [repo.git('--exec-path'), repo.env.PATH].join(delimiter);
    expect(repo.cli(['record'], { env: { PATH, GIT_INDEX_FILE: '.git/index', LANG: undefined } }).status).toBe(0);
  });

  test('for a commit, and only for that commit', () => {
    const repo = verified({ test: GREP });
    repo.write({ 'src/a.txt': 'bad\n' });
    expect([repo.isVerified(), repo.cli(['record', '--rev', 'HEAD']).status]).toEqual([false, 0]);
    repo.commit();
    repo.git('checkout', 'HEAD~', '--', '.');
    expect(repo.cli(['record', '--rev', 'HEAD', '--json']).json()).toMatchObject({
      verified: false,
      changed: ['src/a.txt'],
    });
    expect(repo.cli(['record', '--rev', 'nowhere']).status).toBe(2);
  });

  test('when an ignored file changes that the config does not keep', () => {
    const repo = verified({ test: GREP }, { files: { '.gitignore': '.env\n' } });
    repo.write({ '.env': 'A=1' });
    expect(repo.isVerified()).toBe(true);
  });

  test('when config says that the step does not read the file', () => {
    const config = { docs: ['docs/**'], steps: { test: { inputs: ['src/**'] } } };
    const repo = verified({ test: GREP, lint: GREP }, { config });
    repo.write({ 'docs/a.md': 'new\n' });
    expect(repo.statuses()).toEqual({ test: 'reused', lint: 'reused' });
    repo.write({ 'other.txt': 'new\n' });
    expect(repo.statuses()).toEqual({ test: 'reused', lint: 'passed' });
  });
});

describe('a pass is lost', () => {
  const files = { '.gitignore': '.env\nnode_modules\nprivate/\n' };
  const config = { keep: ['.env', 'private'] };
  type Repo = ReturnType<typeof repoWithChecks>;

  test.each<[string, (repo: Repo) => void]>([
    ['an untracked file', (repo) => repo.write({ 'src/b.txt': '' })],
    ['a deletion', (repo) => repo.remove('src/a.txt')],
    ['a mode', (repo) => fs.chmodSync(repo.path('src/a.txt'), 0o755)],
    ['a kept .env', (repo) => repo.write({ '.env': 'A=1' })],
    ['an installed package', (repo) => repo.write({ 'node_modules/dep/package.json': { version: '2.0.0' } })],
    ['record clear', (repo) => repo.cli(['record', 'clear'])],
    ['a damaged record', (repo) => repo.write({ '.agentguard/record': '{"version":1,"data":{"passes":7}}' })],
  ])('by %s', (_, change) => {
    const repo = verified({ test: 'grep -r good src' }, { files, config });
    change(repo);
    expect(repo.cli(['record']).status).toBe(1);
  });

  test.each([
    ['a kept file', 'private/a'],
    ['a file outside the repository', '../outside/a'],
  ])('by %s behind a link', (_, path) => {
    const repo = repoWithChecks({ test: 'grep good link' }, { files: { ...files, [path]: 'good' }, config });
    fs.symlinkSync(path.startsWith('..') ? repo.path(path) : path, repo.path('link'));
    expect(repo.cli(['verify']).status).toBe(0);
    repo.write({ [path]: 'bad' });
    expect(repo.cli(['verify']).status).toBe(1);
  });

  test('by another version of a tool, or another value of a passed variable', () => {
    const repo = repoWithChecks({ test: 'shellcheck src/a.txt' }, { config: { env: { pass: ['MODE'] } } });
    const install = (version: string) => repo.write({ '../bin/shellcheck': `#!/bin/sh\necho ${version}\n` });
    const env = { PATH: [join(repo.base, 'bin'), repo.env.PATH].join(delimiter), MODE: 'a' };
    install('1');
    expect(repo.cli(['verify'], { env }).status).toBe(0);
    expect(repo.cli(['record'], { env: { ...env, MODE: 'b' } }).status).toBe(1);
    expect(repo.cli(['record'], { env }).status).toBe(0);
    install('22');
    expect(repo.cli(['record'], { env }).status).toBe(1);
  });

  test('by a forced run that fails', () => {
    const repo = verified({ test: '[ ! -e "$BASE/resume" ]' });
    repo.resume();
    expect([repo.cli(['verify', '--force']).status, repo.isVerified()]).toEqual([1, false]);
  });
});

describe('a run judges a snapshot', () => {
  async function during(act: (repo: ReturnType<typeof repoWithChecks>) => void) {
    const repo = repoWithChecks(
      { test: `pause; ${GREP} && [ ! -e src/helper.txt ] && grep A=0 .env` },
      { files: { '.gitignore': '.env\n', '.env': 'A=0' }, config: { keep: ['.env'] } },
    );
    const run = repo.startCli(['verify', '--json']);
    await repo.paused('test');
    act(repo);
    repo.resume();
    const ended = await run.ended;
    const result = ended.json();
    expect(statusesOf(result)).toEqual({ test: 'passed' });
    return { repo, result, verdicts: [ended.status, result.recorded, repo.isVerified()] };
  }

  test('an edit that is undone during the run keeps the pass', async () => {
    const { verdicts } = await during((repo) => {
      for (const text of ['evil\n', 'good\n']) repo.write({ 'src/a.txt': text });
    });
    expect(verdicts).toEqual([0, true, true]);
  });

  test('a file that comes and goes keeps the pass', async () => {
    const { verdicts } = await during((repo) => {
      repo.write({ 'src/helper.txt': '' });
      repo.remove('src/helper.txt');
    });
    expect(verdicts).toEqual([0, true, true]);
  });

  test('an edit that stays is owed, though the file has its old size and time', async () => {
    const { result, verdicts } = await during((repo) => {
      const { atime, mtime } = fs.statSync(repo.path('src/a.txt'));
      repo.write({ 'src/a.txt': 'evil\n' });
      fs.utimesSync(repo.path('src/a.txt'), atime, mtime);
    });
    expect(verdicts).toEqual([2, false, false]);
    expect(result).toMatchObject({ ok: false, modified: [{ path: 'src/a.txt' }] });
  });

  test('kept settings that change during the run are owed', async () => {
    const { verdicts } = await during((repo) => repo.write({ '.env': 'A=1' }));
    expect(verdicts).toEqual([2, false, false]);
  });
});

test('a reused build hands a later step its own output, and runs again when that is gone', () => {
  const repo = verified(
    { build: 'mkdir -p dist; cp src/a.txt dist/a', test: 'cmp dist/a src/a.txt && cat cases.txt' },
    {
      files: { '.gitignore': 'dist/\n', 'cases.txt': '0' },
      config: { steps: { build: { inputs: ['src/**'] }, test: { after: ['build'] } } },
    },
  );
  repo.write({ 'cases.txt': '1' });
  expect(repo.statuses()).toEqual({ build: 'reused', test: 'passed' });
  repo.remove('../home/.cache');
  expect(repo.statuses()).toEqual({ build: 'reused', test: 'reused' });
  repo.write({ 'cases.txt': '2' });
  expect(repo.statuses()).toEqual({ build: 'passed', test: 'passed' });
  repo.write({ 'src/a.txt': 'other\n' });
  expect(repo.statuses()).toEqual({ build: 'passed', test: 'passed' });
  repo.write({ 'src/a.txt': 'good\n', 'cases.txt': '3' });
  expect(repo.statuses()).toEqual({ build: 'reused', test: 'passed' });
});

test('the evidence report says what ran, what was reused and what was not verified', () => {
  const config = { blindSpots: ['<b>Payments</b> @team'], steps: { lint: { inputs: ['src/**'] } } };
  const repo = verified({ lint: GREP, test: GREP }, { config });
  repo.write({ 'other.txt': '' });
  repo.cli(['verify']);
  const { stdout } = repo.cli(['record', '--markdown']);
  expect(stdout).toMatch(
    /### Ran\n\n- `test`.*\n\n### Reused\n\n- `lint`.*\n\n### Not verified\n\n- Blind spot: \\<b\\>/,
  );
});
