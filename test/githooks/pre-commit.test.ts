import * as fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { commitUnchecked, NOTING_CHECKS, snapshot, takeRuns, tryCommit, wiredRepo } from '../support/hooks.ts';
import { createRepo, PROJECT, workflow } from '../support/rig.ts';

describe('it checks what is being committed', () => {
  test('runs the type check, shares the record with verify, and leaves the tests to the push', () => {
    const repo = wiredRepo(NOTING_CHECKS);
    repo.write({ 'src/b.txt': 'b\n' });
    repo.commit();
    expect(takeRuns(repo)).toEqual(['typecheck']);
    expect(repo.cli(['verify']).status).toBe(0);
    expect(takeRuns(repo)).toEqual(['test']);
    repo.write({ 'src/b.txt': 'c\n' });
    repo.cli(['verify']);
    takeRuns(repo);
    repo.commit();
    repo.git('push', '-q', 'origin', 'work');
    expect(takeRuns(repo)).toEqual([]);
  });

  test('refuses a forgotten git add, even after a verify', () => {
    const repo = wiredRepo(NOTING_CHECKS);
    repo.write({ 'src/main.cjs': "require('./new.cjs');\n", 'src/new.cjs': '' });
    repo.git('add', 'src/main.cjs');
    expect(repo.cli(['verify']).status).toBe(0);
    const refusal = tryCommit(repo);
    expect(refusal).toMatchObject({ status: 1, stderr: expect.stringContaining('Cannot find module') });
    expect(refusal.stderr).toContain('src/new.cjs');
    repo.git('add', '-N', 'src/new.cjs');
    expect(tryCommit(repo).status).toBe(1);
    repo.commit();
  });

  test("refuses a forgotten git add of the check's own script", () => {
    const repo = wiredRepo(NOTING_CHECKS);
    repo.git('rm', '-q', '--cached', 'check.cjs');
    const refusal = { status: 1, stderr: expect.stringMatching(/git add.*check\.cjs/) };
    expect(tryCommit(repo)).toMatchObject(refusal);
    tryCommit(repo, '--no-verify');
    expect(repo.run('git', ['push', 'origin', 'work'])).toMatchObject(refusal);
  });

  test('refuses a bad staged version under a good working copy, and allows the reverse', () => {
    const repo = wiredRepo(NOTING_CHECKS);
    const stageThenEdit = (staged: string, working: string) => {
      repo.write({ 'src/b.txt': staged });
      repo.git('add', '-A');
      repo.write({ 'src/b.txt': working });
      return tryCommit(repo).status;
    };
    expect(stageThenEdit('fail typecheck', 'good')).toBe(1);
    expect(takeRuns(repo)).toEqual(['typecheck']);
    expect(stageThenEdit('good', 'fail typecheck')).toBe(0);
    expect(repo.read('src/b.txt')).toBe('fail typecheck');
    expect(takeRuns(repo)).toEqual(['typecheck']);
    expect(tryCommit(repo, '-a').status).toBe(1);
    expect(tryCommit(repo, 'src/b.txt').status).toBe(1);
  });

  test('config moves a step, and ties it to paths', () => {
    const config = 'steps:\n  test: { hook: pre-commit, when: [src/**] }\n  typecheck: { hook: none }\n';
    const repo = wiredRepo({ ...NOTING_CHECKS, '.agents/agentguard.yml': config });
    repo.write({ 'b.txt': 'b\n' });
    repo.commit();
    repo.git('push', '-q', 'origin', 'work');
    expect(takeRuns(repo)).toEqual([]);
    repo.write({ 'src/b.txt': 'b\n' });
    repo.commit();
    expect(takeRuns(repo)).toEqual(['test']);
  });

  test('leaves a test that writes a log to the push, though CI runs it first', () => {
    const repo = wiredRepo({ ...NOTING_CHECKS, '.github/workflows/ci.yml': workflow('npm test', 'npm run typecheck') });
    repo.write({ 'src/b.txt': 'b\n' });
    repo.commit();
    expect(takeRuns(repo)).toEqual(['typecheck']);
  });

  test('a package in a folder is skipped until it is installed, there or above the repository', () => {
    const repo = wiredRepo({
      '.github/workflows/ci.yml': workflow({ run: 'npm run lint', 'working-directory': 'web' }),
      'web/package.json': { scripts: { lint: 'node lint.cjs' }, devDependencies: { tool: '*' } },
      'web/lint.cjs': "require('tool');",
    });
    repo.write({ 'web/lint.cjs': "require('tool')();" });
    expect(tryCommit(repo, '-a')).toMatchObject({ status: 0, stderr: expect.stringMatching(/skipped.*node_modules/) });
    repo.write({ '../node_modules/tool/index.js': "throw new Error('a finding');", 'a.txt': 'b' });
    expect(tryCommit(repo, '-a')).toMatchObject({ status: 1, stderr: expect.stringContaining('a finding') });
  });

  test('on an unborn branch', () => {
    const repo = createRepo({ ...NOTING_CHECKS, 'src/b.txt': 'fail typecheck' }, { commit: false });
    repo.cli(['init']);
    repo.git('add', '-A');
    repo.write({ 'src/b.txt': 'good' });
    expect(tryCommit(repo).stderr).toContain('b.txt fails typecheck');
    repo.commit();
  });

  test("in a linked worktree, where a step's Git commands reach no repository of the user's", () => {
    const gitInit =
      "require('child_process').execSync('git init', { cwd: fs.mkdtempSync(process.env.TMPDIR + '/x') });";
    const repo = wiredRepo({
      ...NOTING_CHECKS,
      'check.cjs': NOTING_CHECKS['check.cjs'] + gitInit,
    });
    const cwd = join(repo.base, 'linked');
    repo.git('worktree', 'add', '-q', '-b', 'linked', cwd);
    const config = repo.read('.git/config');
    repo.write({ '../linked/src/main.cjs': '// fail typecheck\n' });
    expect(repo.run('git', ['commit', '-am', 'x'], { cwd }).status).toBe(1);
    repo.write({ '../linked/src/main.cjs': '// good\n', '../linked/src/stray.txt': 'fail typecheck' });
    expect(repo.run('git', ['commit', '-am', 'x'], { cwd }).status).toBe(0);
    expect(repo.read('.git/config')).toBe(config);
  });

  test('a fresh worktree keeps the guard, borrows packages for the same lockfile, and else says why it skips', () => {
    const manifest = { ...NOTING_CHECKS['package.json'], devDependencies: { prettier: '*' } };
    const lockfile = (version: string) => ({ lockfileVersion: 3, packages: { 'node_modules/prettier': { version } } });
    const { version } = JSON.parse(fs.readFileSync(join(PROJECT, 'node_modules/prettier/package.json'), 'utf8'));
    const files = {
      'package.json': manifest,
      'package-lock.json': lockfile(version),
      'src/main.cjs': "require('prettier');",
    };
    const repo = wiredRepo({ ...NOTING_CHECKS, ...files }, ['prettier']);
    const cwd = join(repo.base, 'linked');
    repo.git('worktree', 'add', '-q', cwd, 'main');
    repo.write({ '../linked/a.txt': 'new\n' });
    expect(repo.run('git', ['commit', '-am', 'x'], { cwd }).stderr).toContain('protected');
    repo.run('git', ['switch', '-c', 'linked'], { cwd });
    const borrowed = { status: 0, stderr: expect.stringMatching(/typecheck +passed/) };
    expect(repo.run('git', ['commit', '-am', 'x'], { cwd })).toMatchObject(borrowed);
    repo.write({ '../linked/package-lock.json': lockfile('1.0.0') });
    const skipped = { status: 0, stderr: expect.stringMatching(/skipped.*node_modules/) };
    expect(repo.run('git', ['commit', '-am', 'x'], { cwd })).toMatchObject(skipped);
  });
});

describe('it stages what the tools fix', () => {
  const FORMATTED = {
    '.github/workflows/ci.yml': workflow('npm run format'),
    'package.json': { scripts: { format: 'prettier --check .' } },
    'a.js': 'a();\n',
    'b.js': 'b();\n',
  };
  const formatted = (files = {}) => wiredRepo({ ...FORMATTED, ...files }, ['prettier']);

  test('in the index alone for a partly staged file, and never in a file that is not staged', () => {
    const repo = formatted({ 'i.js': 'i();\n', 'old.js': 'old( )' });
    repo.write({
      'a.js': 'a( 1 )',
      'b.js': 'b( 1 )\n',
      '[id].js': 'id( )',
      '--fix.js': 'fix( )',
      'é x.js': '#!/bin/node\nx( )',
    });
    repo.git('add', '-A');
    repo.write({ 'b.js': 'b( 1 )\nunstaged( )\n', 'i.js': 'i( 1 )', 'new.js': 'fresh( )' });
    const before = snapshot(repo.dir);
    expect(tryCommit(repo)).toMatchObject({ status: 0, stderr: expect.stringContaining('b.js') });
    const fixed = { 'a.js': 'a(1);\n', '[id].js': 'id();\n', '--fix.js': 'fix();\n', 'é x.js': '#!/bin/node\nx();\n' };
    expect(snapshot(repo.dir)).toEqual({ ...before, ...fixed });
    expect(repo.git('show', 'HEAD:b.js', 'HEAD:i.js', 'HEAD:old.js')).toBe('b(1);\ni();\nold( )');
    expect(repo.git('status', '--porcelain')).toBe('M b.js\n M i.js\n?? new.js');
    expect(repo.git('stash', 'list')).toBe('');
  });

  test('with commit <file>, commit -a and --amend', () => {
    const repo = formatted();
    repo.write({ 'a.js': 'a( 1 )', 'b.js': 'b( 1 )' });
    repo.git('add', 'b.js');
    expect(tryCommit(repo, 'a.js').status).toBe(0);
    expect(repo.git('status', '--porcelain')).toBe('M  b.js');
    expect(repo.git('show', 'HEAD:a.js', ':b.js')).toBe('a(1);\nb( 1 )');
    repo.write({ 'a.js': 'a( 2 )' });
    expect(tryCommit(repo, '-a', '--amend').status).toBe(0);
    expect(repo.git('show', 'HEAD:a.js', 'HEAD:b.js')).toBe('a(2);\nb(1);');
    expect(repo.git('status', '--porcelain')).toBe('');
  });

  test('in a merge, only in the files that it resolves; and in a rebase', () => {
    const repo = formatted();
    repo.git('switch', '-q', '-c', 'theirs');
    repo.write({ 'a.js': 'theirs();\n', 'b.js': 'b( )' });
    commitUnchecked(repo);
    repo.git('switch', '-q', 'work');
    repo.write({ 'a.js': 'ours();\n' });
    const ours = repo.commit();
    for (const operation of ['merge', 'rebase']) {
      repo.git('reset', '-q', '--hard', ours);
      expect(repo.run('git', [operation, 'theirs']).status).toBe(1);
      repo.write({ 'a.js': 'both( )' });
      repo.commit();
      expect(repo.git('show', 'HEAD:a.js', 'HEAD:b.js')).toBe('both();\nb( )');
    }
    repo.git('rebase', '--continue');
  });

  test('under autocrlf, in a sparse checkout that leaves the launchers out', () => {
    const repo = formatted({ '.prettierrc': 'endOfLine: auto\n', 'out/c.js': 'c( )' });
    repo.git('config', 'core.autocrlf', 'true');
    repo.git('sparse-checkout', 'set', '.github');
    repo.write({ 'a.js': 'a( 1 )\r\n' });
    expect(tryCommit(repo, '-a').status).toBe(0);
    expect([repo.read('a.js'), repo.git('status', '--porcelain')]).toEqual(['a(1);\r\n', '']);
    expect(repo.git('show', 'HEAD:a.js', 'HEAD:out/c.js')).toBe('a(1);\nc( )');
  });

  test('under autocrlf, a working copy keeps its CRLF though the formatter asks for LF', () => {
    const repo = formatted();
    repo.git('config', 'core.autocrlf', 'true');
    repo.write({ 'a.js': 'a( 1 )\r\na( 2 )\r\n', 'b.js': 'b( 1 )\nb( 2 )\n' });
    expect(tryCommit(repo, '-a').status).toBe(0);
    expect([repo.read('a.js'), repo.read('b.js')]).toEqual(['a(1);\r\na(2);\r\n', 'b(1);\nb(2);\n']);
    expect([repo.git('show', 'HEAD:a.js'), repo.git('status', '--porcelain')]).toEqual(['a(1);\na(2);', '']);
  });

  test('refuses what a fixer cannot mend', () => {
    const repo = formatted();
    repo.write({ 'a.js': 'a( (' });
    expect(tryCommit(repo, '-a')).toMatchObject({ status: 1, stderr: expect.stringContaining('SyntaxError') });
    expect(repo.read('a.js')).toBe('a( (');
  });

  test('never over what a clean filter hides from the index', () => {
    const repo = formatted({ '.gitattributes': 'a.js filter=secret\n' });
    repo.git('config', 'filter.secret.clean', 'sed /secret/d');
    repo.write({ 'a.js': 'a( 1 )\n// secret\n' });
    expect(tryCommit(repo, '-a').status).toBe(0);
    expect([repo.git('show', 'HEAD:a.js'), repo.read('a.js')]).toEqual(['a(1);', 'a( 1 )\n// secret\n']);
  });

  test("with a linter's fixer and a formatter, whatever their order in CI", () => {
    const repo = wiredRepo(
      {
        ...FORMATTED,
        '.github/workflows/ci.yml': workflow('npm run format', 'npm run lint'),
        'package.json': { scripts: { format: 'prettier --check .', lint: 'eslint .' } },
        'eslint.config.mjs': 'export default [{ rules: { curly: "error", "no-debugger": "error" } }];\n',
      },
      ['prettier', 'eslint'],
    );
    repo.write({ 'a.js': 'if (a) b();\n' });
    expect(tryCommit(repo, '-a').status).toBe(0);
    expect(repo.git('show', 'HEAD:a.js')).toBe('if (a) {\n  b();\n}');
    fs.appendFileSync(repo.path('a.js'), 'debugger;\n');
    expect(tryCommit(repo, '-a').stderr).toContain('no-debugger');
  });
});
