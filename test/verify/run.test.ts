import { describe, expect, test } from 'vitest';
import { childEnded, hasChild, repoWithChecks, START_CHILD, statusesOf } from '../support/checks.ts';
import { createRepo, scratchFolder, workflow } from '../support/rig.ts';
import { expectNoHarm, MODES } from '../support/room.ts';

describe('results', () => {
  test('a pass prints one line per step, then what was not checked and the blind spots', () => {
    const repo = repoWithChecks({ lint: 'true' }, { config: { blindSpots: ['The payment API'] } });
    repo.write({ '.github/workflows/more.yml': workflow('frobnicate --all') });
    const { status, stdout } = repo.cli(['verify'], { env: { AGENTGUARD_SANDBOX: 'off' } });
    expect(status).toBe(0);
    expect(stdout).toMatch(/^✓ lint +passed/);
    expect(stdout).toContain('frobnicate: { run: true }');
    expect(stdout).toMatch(/Blind spots:\n {2}The payment API\n$/);
    expect(stdout).not.toContain('\x1b');
  });

  test('a failure shows its last 30 lines, its log and how to rerun it, and the others still run', () => {
    const repo = repoWithChecks({ test: 'seq 100; exit 3', lint: 'true' });
    const { status, stdout } = repo.cli(['verify'], { env: { SOME_TOKEN: 'x' } });
    expect(status).toBe(1);
    expect(stdout).toContain('│ 71\n');
    expect(stdout).not.toContain('│ 70\n');
    expect(stdout).toMatch(/Log: {3}.agentguard\/logs\/test.log\n {2}Rerun: .* verify --step test\n/);
    expect(stdout).not.toContain('withheld');
    expect(repo.read('.agentguard/logs/test.log')).toMatch(/^1\n2\n/);
    expect(stdout).toMatch(/✓ lint +passed/);
  });

  test('a step after a failed one that it needs is blocked', () => {
    const repo = repoWithChecks(
      { build: 'false', test: 'echo ran' },
      { config: { steps: { test: { after: ['build'] } } } },
    );
    expect(repo.statuses()).toEqual({ build: 'failed', test: 'blocked' });
    expect(repo.log('test')).toBe('');
  });

  test('continue-on-error fails nothing and is never recorded as a pass', () => {
    const repo = repoWithChecks({ lint: 'false', test: 'true' }, { steps: { lint: { 'continue-on-error': true } } });
    expect(repo.cli(['verify']).status).toBe(0);
    expect(repo.statuses()).toEqual({ lint: 'failed', test: 'reused' });
    expect(repo.isVerified()).toBe(true);
  });

  test('a missing tool could not check', () => {
    const repo = createRepo({ '.github/workflows/ci.yml': workflow('stylelint src') });
    const { status, output } = repo.cli(['verify']);
    expect([status, repo.cli(['record']).status]).toEqual([2, 1]);
    expect(output).toContain('stylelint is not installed');
  });

  test('--fail-fast stops what is still running', () => {
    const repo = repoWithChecks({ lint: 'false', test: 'pause' });
    expect(repo.statuses('--fail-fast')).toEqual({ lint: 'failed', test: 'blocked' });
  });

  test('log text cannot move the cursor or pass for a workflow command', () => {
    const repo = repoWithChecks({ test: "printf '\\033[2Jgone\\n::error::forged\\n'; false" });
    const { stdout } = repo.cli(['verify']);
    expect(stdout).toContain('│ gone\n  │ ::error::forged');
  });
});

describe('could not check', () => {
  test.each([
    ['no workflow', {}, 'no checks found'],
    ['no runnable check', { '.github/workflows/ci.yml': workflow('npm ci') }, 'no checks found'],
    ['broken YAML', { '.github/workflows/ci.yml': 'on: pull_request\njobs: [a\n' }, /ci\.yml:\d+:\d+: broken YAML/],
    [
      'a misspelt key',
      { '.agents/agentguard.yml': 'blindspot: []\n' },
      /yml:1:1: .*\n[\s\S]*Did you mean "blindSpots"/,
    ],
  ])('%s', (_, files, message) => {
    const repo = createRepo(files);
    const { status, stderr } = repo.cli(['verify']);
    expect(status).toBe(2);
    expect(stderr).toMatch(message);
    expect(stderr).not.toMatch(/\n\s+at /);
    expect(repo.cli(['verify', '--json']).json().ok).toBe(false);
    expect(repo.exists('.agentguard/record')).toBe(false);
  });

  test('no Git repository', () => {
    const { status, stderr } = createRepo().cli(['verify'], { cwd: scratchFolder() });
    expect([status, stderr]).toEqual([2, expect.stringContaining('not in a Git repository')]);
  });

  test('a state folder that cannot be made', () => {
    const repo = repoWithChecks({ test: 'true' }, { files: { '.agentguard': 'a file\n' } });
    const { status, stderr } = repo.cli(['verify']);
    expect([status, stderr]).toEqual([2, expect.stringContaining('could not write .agentguard')]);
  });
});

test('it works from a subfolder of a path with spaces and accents', () => {
  const repo = repoWithChecks({ test: 'grep good src/a.txt' }, { name: 'mon dépôt' });
  expect(repo.cli(['verify', '--json'], { cwd: 'src' }).json()).toMatchObject({ ok: true, recorded: true });
});

describe.each(MODES)('processes $name', (mode) => {
  function repoInMode(...args: Parameters<typeof repoWithChecks>) {
    const repo = repoWithChecks(...args);
    Object.assign(repo.env, mode.env);
    return repo;
  }

  test('a time-out ends the whole group', async () => {
    const repo = repoInMode({ test: `${START_CHILD} wait` }, { steps: { test: { 'timeout-minutes': 0.05 } } });
    const { status, stdout } = repo.cli(['verify']);
    expect([status, stdout]).toEqual([1, expect.stringContaining('timed out')]);
    expect(repo.log('test')).toContain('child');
    await childEnded(repo);
  });

  test.each([
    ['SIGINT', 130],
    ['SIGKILL', null],
  ] as const)('%s ends the whole group and leaves no pass', async (signal, status) => {
    const repo = repoInMode({ lint: 'true', test: `trap '' TERM; ${START_CHILD} pause` });
    const run = repo.startCli(['verify']);
    await repo.paused('test');
    await expect.poll(() => hasChild(repo), { timeout: 60_000 }).toBe(true);
    run.child.kill(signal);
    expect((await run.ended).status).toBe(status);
    await childEnded(repo);
    expect(repo.cli(['record', '--json']).json().owed).toEqual(['lint', 'test']);
    repo.resume();
    expect(repo.cli(['verify']).status).toBe(0);
  });

  test('a daemon that a step leaves behind neither blocks the run nor outlives it', async () => {
    const repo = repoInMode({ test: `${START_CHILD} pause` });
    const run = repo.startCli(['verify']);
    await expect.poll(() => hasChild(repo), { timeout: 60_000 }).toBe(true);
    repo.resume();
    expect((await run.ended).status).toBe(0);
    await childEnded(repo);
  });

  test('endless output keeps its start and its end', () => {
    const repo = repoInMode({ test: 'echo first; yes line | head -c 50000000; echo last; false' });
    expect(repo.cli(['verify']).stdout).toContain('│ last\n');
    const log = repo.read('.agentguard/logs/test.log');
    expect([log.slice(0, 6), log.slice(-5), log.length < 40e6]).toEqual(['first\n', 'last\n', true]);
  });

  test('a second run waits, and reuses what the first passed', async () => {
    const repo = repoInMode({ test: 'pause' });
    const first = repo.startCli(['verify', '--json']);
    await repo.paused('test');
    const second = repo.startCli(['verify']);
    await expect.poll(() => second.seen.stdout, { timeout: 60_000 }).toContain('Waiting');
    repo.resume();
    expect(statusesOf((await first.ended).json())).toEqual({ test: 'passed' });
    const { status, stdout } = await second.ended;
    expect([status, stdout]).toEqual([0, expect.stringMatching(/test +reused|Nothing to check/)]);
  });
});

describe('environment', () => {
  const dump = 'env; if read -r _ || [ -t 1 ]; then exit 1; fi; echo fine > /dev/stderr';

  test('steps get CI’s variables and none of the developer’s', () => {
    const repo = repoWithChecks(
      { test: dump },
      { config: { env: { pass: ['DATABASE_URL'] } }, steps: { test: { env: { MODE: 'strict' } } } },
    );
    const env = { NPM_TOKEN: 's', SKIP_TESTS: '1', DATABASE_URL: 'db', HTTPS_PROXY: 'p', GIT_INDEX_FILE: '.git/index' };
    expect(repo.cli(['verify'], { env, input: 'typed\n' }).status).toBe(0);
    const seen = repo.log('test').split('\n');
    expect(seen).toEqual(expect.arrayContaining(['CI=true', 'MODE=strict', 'DATABASE_URL=db', 'HTTPS_PROXY=p']));
    expect(seen).toContain('npm_config_yes=false');
    expect(seen.filter((line) => /^(NPM_TOKEN|SKIP_TESTS|GIT_INDEX_FILE)=/.test(line))).toEqual([]);
  });

  test('values that only a run can tell reach later steps', () => {
    const repo = createRepo({
      '.github/workflows/ci.yml': workflow(
        {
          id: 'read',
          run: 'echo "word=$(cat word.txt)" >> "$GITHUB_OUTPUT"\necho "WORD=$(cat word.txt)" >> "$GITHUB_ENV"',
        },
        'npm test -- ${{ steps.read.outputs.word }}',
      ),
      'word.txt': 'hello',
      'package.json': { scripts: { test: 'node test.js' } },
      'test.js': "require('assert').deepEqual([process.argv[2], process.env.WORD], ['hello', 'hello']);",
    });
    const result = repo.cli(['verify']);
    expect(result.status, result.output).toBe(0);
  });
});

describe('steps that change files', () => {
  test('unstaged, staged and untracked work is untouched', () => {
    const repo = repoWithChecks({ lint: 'echo fixed > src/a.txt; rm notes.md; git add -A' });
    repo.env.XDG_CACHE_HOME = scratchFolder();
    repo.write({ 'src/a.txt': 'staged\n' });
    repo.git('add', '-A');
    repo.write({ 'src/a.txt': 'my work\n', 'notes.md': 'my notes\n' });
    const result = expectNoHarm(repo, () => repo.cli(['verify', '--json']));
    expect(result.json()).toMatchObject({ ok: true, recorded: true, modified: [] });
  });

  test('ignored output is fine, and stays in the room', () => {
    const repo = repoWithChecks({ test: 'mkdir -p out; echo x > out/a' }, { files: { '.gitignore': 'out/\n' } });
    expect(repo.cli(['verify', '--json']).json()).toMatchObject({ ok: true, recorded: true });
    expect([repo.exists('out'), repo.git('status', '--porcelain')]).toEqual([false, '']);
  });
});

test('a build that two package scripts repeat runs once', () => {
  const repo = createRepo({
    '.github/workflows/ci.yml': workflow('npm run test:unit', 'npm run test:cli'),
    '.gitignore': 'dist/\n',
    'package.json': {
      scripts: {
        build: 'node build.js',
        'test:unit': 'npm run build && node unit.js',
        'test:cli': 'npm run build && node cli.js',
      },
    },
    'build.js':
      "const fs = require('fs');\nfs.mkdirSync('dist', { recursive: true });\nfs.appendFileSync('dist/builds', 'x');\n",
    'unit.js': '',
    'cli.js': "console.log('builds:', require('fs').readFileSync('dist/builds', 'utf8'));",
  });
  expect(repo.cli(['verify']).status).toBe(0);
  expect(repo.read('.agentguard/logs/test-cli.log')).toContain('builds: x\n');
});
