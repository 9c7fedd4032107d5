import * as fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { commitUnchecked, LEFTHOOK, NOTING_CHECKS, takeRuns, tryCommit, wiredRepo } from '../support/hooks.ts';
import { createRepo, PROJECT, type TestRepo } from '../support/rig.ts';

const notes = (repo: TestRepo) => fs.readFileSync(join(repo.base, 'tmp/notes'), 'utf8');

/** This package as an install without optional dependencies leaves it. */
function installCopy(folder: string) {
  for (const name of ['dist', 'assets', 'package.json']) {
    fs.cpSync(join(PROJECT, name), join(folder, name), { recursive: true });
  }
  return join(folder, 'dist/cli.cjs');
}

test('lefthook runs the job, and hides nothing from the disk while it does', () => {
  // The sandbox shows the room at the worktree's path, so only a step without it can look at the user's file.
  const watch = "console.log(fs.readFileSync(fs.readFileSync('watched', 'utf8'), 'utf8'));";
  const repo = wiredRepo({ ...NOTING_CHECKS, 'check.cjs': NOTING_CHECKS['check.cjs'] + watch });
  repo.env.AGENTGUARD_SANDBOX = 'off';
  repo.write({ 'a.txt': 'staged\n', watched: repo.path('a.txt') });
  repo.git('add', '-A');
  repo.write({ 'a.txt': 'staged\nunstaged\n' });
  const { status, stderr } = repo.run('git', ['commit', '-m', 'x'], { env: { LEFTHOOK_VERBOSE: '1' } });
  expect(status).toBe(0);
  expect(repo.read('.agentguard/logs/typecheck.log')).toContain('staged\nunstaged\n');
  expect(stderr).toContain('.agents/hooks/git pre-commit');
  expect(stderr).not.toContain('stash');
});

describe("the user's own jobs", () => {
  const OWN = `rc: '"$PWD/env.sh"'
pre-commit:
  parallel: true
  commands:
    shout:
      glob: '*.txt'
      run: echo "$GREETING" {staged_files} >> "$TMPDIR/notes" && echo fixed | tee {staged_files}
      stage_fixed: true
pre-push:
  jobs:
    - run: cat >> "$TMPDIR/notes"
      use_stdin: true
`;

  test('keep their filters, stage_fixed, rc and input, and ours judges their result', () => {
    const repo = wiredRepo({ ...NOTING_CHECKS, 'lefthook.yml': OWN, 'env.sh': 'export GREETING=hello\n' });
    repo.write({ 'b.md': 'b\n' });
    repo.commit();
    expect(takeRuns(repo)).toEqual(['typecheck']);
    repo.write({ 'src/b.txt': 'fail typecheck' });
    repo.commit();
    expect(repo.git('show', 'HEAD:src/b.txt')).toBe('fixed');
    expect(takeRuns(repo)).toEqual(['typecheck']);
    repo.git('push', '-q', '-u', 'origin', 'work');
    expect(notes(repo)).toMatch(/^hello src\/b.txt\nrefs\/heads\/work \w+ refs\/heads\/work 0+\n$/);
  });

  test.each([
    ['lefthook.toml', '[commit-msg.commands.no]\nrun = "! grep -q wip {1}"\n'],
    ['.config/lefthook.yaml', 'commit-msg:\n  jobs:\n    - run: "! grep -q wip {1}"\n'],
    ['lefthook-local.yml', 'commit-msg:\n  jobs:\n    - run: "! grep -q wip {1}"\n'],
  ])('in %s can refuse a commit', (file, text) => {
    const repo = wiredRepo({ [file]: text });
    expect(tryCommit(repo, '--allow-empty', '-m', 'wip').status).toBe(1);
    expect(tryCommit(repo, '--allow-empty').status).toBe(0);
  });

  test("have conditions that do not switch agentguard's job off", () => {
    const own = 'pre-commit:\n  only:\n    - ref: never\n  jobs:\n    - run: exit 1\n';
    const repo = wiredRepo({ ...NOTING_CHECKS, 'lefthook.yml': own });
    repo.write({ 'a.txt': 'b' });
    repo.commit();
    expect(takeRuns(repo)).toEqual(['typecheck']);
  });

  test('get their hook when they are added later', () => {
    const repo = wiredRepo();
    fs.appendFileSync(repo.path('lefthook.yml'), 'post-commit:\n  jobs:\n    - run: echo later >> "$TMPDIR/notes"\n');
    repo.commit();
    expect(notes(repo)).toBe('later\n');
  });
});

test('a config that has lost the job lets nothing through unchecked', () => {
  const repo = wiredRepo(NOTING_CHECKS);
  for (const config of ['', 'pre-commit:\n  jobs:\n    - run: echo\n', 'pre-push:\n  jobs:\n    - run: echo\n']) {
    repo.write({ 'lefthook.yml': config, 'src/main.cjs': '// fail typecheck\n' });
    expect(tryCommit(repo, '-a')).toMatchObject({ status: 1, stderr: expect.stringContaining('fails typecheck') });
  }
});

test('after `lefthook install`, empty commits and HEAD:main are still refused', () => {
  const repo = wiredRepo();
  expect(repo.run(LEFTHOOK, ['install']).status).toBe(0);
  expect(repo.read('.git/hooks/pre-push')).toContain('call_lefthook');
  commitUnchecked(repo);
  repo.git('push', '-q', '-u', 'origin', 'work');
  expect(repo.run('git', ['push', 'origin', 'HEAD:main']).stderr).toContain('protected');
  repo.git('switch', '-q', 'main');
  expect(tryCommit(repo, '--allow-empty').stderr).toContain('protected');
});

test('the guard and the checks run with no lefthook binary, from a hoisted install', () => {
  const repo = createRepo(NOTING_CHECKS);
  repo.run(process.execPath, [installCopy(join(repo.base, 'node_modules/agentguard')), 'init']);
  repo.remove('.git/agentguard/package');
  repo.write({ 'src/b.txt': 'fail typecheck' });
  repo.git('add', '-A');
  expect(tryCommit(repo).stderr).toContain('protected');
  repo.git('switch', '-q', '-c', 'work');
  expect(tryCommit(repo).stderr).toContain('fails typecheck');

  fs.rmSync(join(repo.base, 'node_modules'), { recursive: true });
  expect(tryCommit(repo)).toMatchObject({ status: 0, stderr: expect.stringContaining('agentguard is not installed') });
});

test('the hooks outlive the worktree that installed them', () => {
  const repo = wiredRepo();
  const cwd = join(repo.base, 'linked');
  repo.git('worktree', 'add', '-q', '-b', 'linked', cwd);
  repo.run(process.execPath, [installCopy(join(cwd, 'node_modules/agentguard')), 'init'], { cwd });
  repo.git('worktree', 'remove', '--force', cwd);
  expect(repo.read('.git/hooks/pre-commit')).not.toContain(repo.base);
  repo.git('switch', '-q', 'main');
  expect(tryCommit(repo, '--allow-empty').stderr).toContain('protected');
});

test("this project's own wiring is up to date, and protects no branch", () => {
  const repo = createRepo();
  for (const path of ['lefthook.yml', '.agents/hooks', '.agents/agentguard.yml']) {
    fs.cpSync(join(PROJECT, path), repo.path(path), { recursive: true });
  }
  repo.cli(['init', '--hooks-only']);
  expect(repo.cli(['doctor']).status).toBe(0);
  expect(repo.cli(['branch-guard', 'commit']).status).toBe(0);
  expect(tryCommit(repo, '--allow-empty').status).toBe(0);
});
