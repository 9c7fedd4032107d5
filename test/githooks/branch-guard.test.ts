import * as fs from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { barePath, commitUnchecked, tryCommit, wiredRepo } from '../support/hooks.ts';
import { createRepo, PROJECT, type TestRepo } from '../support/rig.ts';

const GUARD = join(PROJECT, 'assets/hooks/branch-guard');
const [OLD, NEW] = ['1'.repeat(40), '2'.repeat(40)];

/** Those of `branches` that the guard will not let a push update. */
function refused(repo: TestRepo, branches: string[]) {
  const input = branches.map((branch) => `HEAD ${NEW} refs/heads/${branch} ${OLD}\n`).join('');
  const { stderr, status } = repo.run('sh', [GUARD, 'push'], { input });
  const names = [...stderr.matchAll(/^agentguard: (\S+) is a protected/gm)].map((match) => match[1]);
  expect(status).toBe(names.length > 0 ? 1 : 0);
  return names;
}

describe('with Git, and nothing but Git and sh on PATH', () => {
  function withoutNode() {
    const repo = wiredRepo();
    repo.env.PATH = barePath(repo);
    return repo;
  }

  test('refuses every kind of commit on main, and the command that it gives works', () => {
    const repo = withoutNode();
    repo.write({ 'b.txt': 'b\n' });
    commitUnchecked(repo);
    repo.git('switch', '-q', 'main');
    repo.git('tag', 'main');
    const head = repo.git('rev-parse', 'HEAD');
    expect(tryCommit(repo, '--allow-empty').stderr).toContain('git switch -c my-change');
    expect(tryCommit(repo, '--amend').status).toBe(1);
    const merge = repo.run('git', ['merge', '--no-ff', '--no-edit', 'work']);
    expect(merge.stderr).toContain('main is a protected branch');
    expect(repo.git('rev-parse', 'HEAD')).toBe(head);

    const [move] = /git branch .*/.exec(tryCommit(repo).stderr) ?? [];
    repo.run('sh', ['-c', move]);
    expect(tryCommit(repo).stderr).toContain('checks were skipped, because node is not on PATH');
    expect(repo.git('log', '-1', '--format=%P').split(' ')).toHaveLength(2);
  });

  test('judges each remote ref of a push', () => {
    const repo = withoutNode();
    commitUnchecked(repo);
    repo.git('push', '-q', '-u', 'origin', 'work');
    for (const args of [['HEAD:main'], ['work:other', 'work:main'], [':main'], ['--dry-run', 'HEAD:main']]) {
      expect(repo.run('git', ['push', 'origin', ...args]).stderr).toContain('main is a protected branch');
    }
    expect(repo.git('ls-remote', '--heads', 'origin').split('\n')).toHaveLength(2);
    repo.git('tag', 'main');
    repo.git('push', '-q', 'origin', 'refs/tags/main', ':work');
  });

  test('allows a detached HEAD and a release job', () => {
    const repo = withoutNode();
    repo.git('switch', '-q', '--detach');
    expect(tryCommit(repo, '--allow-empty').status).toBe(0);
    repo.git('switch', '-q', 'main');
    repo.env.GITHUB_ACTIONS = 'true';
    expect(tryCommit(repo, '--allow-empty').status).toBe(0);
    repo.git('push', '-q');
  });

  test('allows the very first commit and the push that creates main, but not the second', () => {
    const repo = createRepo({ 'a.txt': 'a\n' }, { commit: false });
    repo.cli(['init']);
    repo.env.PATH = barePath(repo);
    repo.commit();
    repo.addOrigin();
    expect(tryCommit(repo, '--allow-empty').status).toBe(1);
    commitUnchecked(repo);
    expect(repo.run('git', ['push']).status).toBe(1);
  });

  test('holds on a branch that is older than the wiring', () => {
    const repo = createRepo({ 'a.txt': 'a\n' });
    repo.git('switch', '-q', '-c', 'work');
    repo.cli(['init']);
    repo.env.PATH = barePath(repo);
    repo.commit();
    repo.git('switch', '-q', 'main');
    expect(tryCommit(repo, '--allow-empty').stderr).toContain('main is a protected branch');
    repo.git('switch', '-q', '-c', 'old');
    expect(tryCommit(repo, '--allow-empty').status).toBe(0);
  });
});

describe('which branches are protected', () => {
  const BRANCHES = ['main', 'master', 'dev/trunk', 'release/1', 'release/1/fix', 'v1'];

  test('the one that origin/HEAD names, else main, else master', () => {
    const repo = createRepo();
    repo.git('branch', '-m', 'master');
    expect(refused(repo, BRANCHES)).toEqual(['master']);
    repo.git('branch', 'main');
    expect(refused(repo, BRANCHES)).toEqual(['main']);
    repo.git('update-ref', 'refs/remotes/origin/dev/trunk', 'HEAD');
    repo.git('remote', 'set-head', 'origin', 'dev/trunk');
    expect(refused(repo, BRANCHES)).toEqual(['dev/trunk']);
  });

  test.each([
    ['protectedBranches: []', []],
    ['protectedBranches: [v1, release/*] # [main]\ndocs: [main]\n', ['release/1', 'v1']],
    [
      '\uFEFFprotectedBranches:\r\n  # why: because\r\n  - "release/**"\r\n\r\n  - v1 # old\r\ndocs:\r\n  - main\r\n',
      ['release/1', 'release/1/fix', 'v1'],
    ],
    ["protectedBranches:\n- 'v[0-9]'\n- '{main,master}'\n", ['main', 'master', 'v1']],
    ['protectedBranches:\n  [\n    "v1",\n    master,\n  ]\n', ['master', 'v1']],
    ['{ "docs": ["main"], "protectedBranches": ["v1"] }', ['v1']],
    ['protectedBranches: ["**", "!release/**"]', ['main', 'master', 'dev/trunk', 'v1']],
    ['# protectedBranches: []\n', ['main']],
    ['blindSpots:\n  - "about protectedBranches: []"\n', ['main']],
    ['protectedBranches:\n  # - v1\ndocs: [v1]\n', ['main']],
    ['docs: &list [v1]\nprotectedBranches: *list\n', ['main']],
    ['protectedBranches: ["$(touch made)", "`touch made`"]', []],
  ])('config %j', (config, expected) => {
    const repo = createRepo({ '.agents/agentguard.yml': config });
    expect(refused(repo, BRANCHES)).toEqual(expected);
    expect(repo.exists('made')).toBe(false);
  });

  test('it reads any style that a YAML library writes, and ends on any other text', () => {
    const repo = createRepo({ '.agents/agentguard.yml': '' });
    const style = fc.record({
      collectionStyle: fc.constantFrom('block', 'flow'),
      defaultStringType: fc.constantFrom('PLAIN', 'QUOTE_SINGLE', 'QUOTE_DOUBLE'),
      indentSeq: fc.boolean(),
      lineWidth: fc.constantFrom(20, 80),
    });
    const readsBack = fc.property(fc.subarray(BRANCHES), style, (names, options) => {
      const config = { docs: ['main'], protectedBranches: names, blindSpots: ['v1'] };
      repo.write({ '.agents/agentguard.yml': stringify(config, options) });
      expect(refused(repo, BRANCHES)).toEqual(names);
    });
    fc.assert(readsBack, { seed: 4, numRuns: 40 });
    const noise = fc.string({ unit: fc.constantFrom(...'[]{},"\'#&*!|>-: \t\n\\a') });
    const ends = fc.property(noise, (text) => {
      fs.writeFileSync(repo.path('.agents/agentguard.yml'), `protectedBranches: ${text}`);
      expect(repo.run('sh', [GUARD, 'commit']).status).toBeLessThan(2);
    });
    fc.assert(ends, { seed: 4, numRuns: 80 });
  });
});

test('the command applies the same rule from a subfolder', () => {
  const repo = createRepo({ 'src/a.txt': '' });
  expect(repo.cli(['branch-guard', 'commit'], { cwd: 'src' }).status).toBe(1);
  const line = (ref: string) => ({ input: `main@{1 day ago} ${NEW} ${ref} ${OLD}\n` });
  expect(repo.cli(['branch-guard', 'push', 'origin', 'url'], line('refs/heads/main')).status).toBe(1);
  expect(repo.cli(['branch-guard', 'push'], line('refs/heads/work')).status).toBe(0);
});
