import { describe, expect, test } from 'vitest';
import { runSummary } from '../../src/report/run-summary.ts';
import { colorsFor } from '../../src/report/text.ts';
import { cluesIn } from '../../src/runner/clues.ts';
import { createRepo, workflow } from '../support/rig.ts';

const lastScreen = (output: string) => output.trimEnd().split('\n').slice(-23).join('\n');

/** CI runs `sh checks/<id>.sh` for each script, with the keys in `steps` over that. */
function repoWithChecks(scripts: Record<string, string>, { steps = {}, files = {} } = {}) {
  const ids = Object.keys(scripts);
  return createRepo({
    '.github/workflows/ci.yml': workflow(...ids.map((id) => ({ id, run: `sh checks/${id}.sh`, ...steps[id] }))),
    '.agents/agentguard.yml': { steps: Object.fromEntries(ids.map((id) => [id, { run: true }])) },
    ...Object.fromEntries(ids.map((id) => [`checks/${id}.sh`, `${scripts[id]}\n`])),
    'src/a.txt': 'good\n',
    ...files,
  });
}

describe('the rerun command, when pasted, fails as the step did', () => {
  const REPORT = 'echo "saw $CI $MODE in $(basename "$PWD")"; exit 3';
  const long = `it's ${'very '.repeat(20)}long`;

  function pasteRerun(step: object, earlier = {}) {
    const files = { '.gitignore': 'node_modules\n' };
    const repo = repoWithChecks({ ...earlier, test: REPORT }, { steps: { test: step }, files });
    repo.write({ 'node_modules/.bin/oxlint': `#!/bin/sh\n${REPORT}\n` });
    const cwd = repo.path('checks');
    const { stdout } = repo.cli(['verify'], { cwd });
    expect(stdout).toContain('Log:   ../.agentguard/logs/test.log');
    const rerun = /Rerun: (.*)/.exec(stdout)?.[1] ?? '';
    return { rerun, ...repo.run('sh', ['-c', rerun], { cwd }) };
  }

  test.each([
    ['with env', { env: { MODE: 'a b' } }, 'saw true a b in repo', {}],
    ['with a tool in node_modules/.bin', { run: 'oxlint .' }, 'saw true  in repo', {}],
    ['in a folder', { run: 'sh ../checks/test.sh', 'working-directory': 'src' }, 'saw true  in src', {}],
    ['with a long env', { env: { MODE: long } }, `saw true ${long} in repo`, {}],
    ['of several lines', { run: 'export MODE=m\nsh checks/test.sh\necho never' }, 'saw true m in repo', {}],
    ['with pipefail', { run: 'sh checks/test.sh | cat', shell: 'bash' }, 'saw true  in repo', {}],
    ['after a step that leaves a file', {}, 'saw true  in repo', { build: 'echo made > made.txt' }],
  ])('through verify --step, %s', (_, step, printed, earlier) => {
    const { rerun, status, stdout } = pasteRerun(step, earlier);
    expect(rerun).toContain('verify --step test');
    expect(status).toBe(1);
    expect(stdout).toContain(`test failed: exit code 3\n  │ ${printed}\n  Step:`);
  });
});

describe('the last screen', () => {
  test('names a fault that came long before the end of the output', () => {
    const { stdout } = repoWithChecks({ test: 'echo "--- FAIL: TestSum"; seq 200; exit 1' }).cli(['verify']);
    expect(lastScreen(stdout)).toContain('│ --- FAIL: TestSum');
  });

  test('explains each of several failures, in 80 columns', () => {
    const repo = repoWithChecks({
      lint: 'echo "a.ts(1,2): error TS1: bad"; seq 50; exit 1',
      types: 'seq 50; echo the last word; exit 1',
      test: `echo "AssertionError: ${'long '.repeat(30)}"; seq 50; exit 1`,
    });
    repo.write({ 'node_modules/.bin/agentguard': '', '.gitignore': 'node_modules' });
    const screen = lastScreen(repo.cli(['verify']).stdout);
    for (const text of ['error TS1: bad', 'the last word', 'AssertionError: long']) expect(screen).toContain(text);
    for (const id of ['lint', 'types', 'test']) expect(screen).toContain(`verify --step ${id}`);
    expect(screen).not.toMatch(/^.{81}/m);
  });
});

test('a log line of a passing Go test is no clue', () => {
  const output = 'a_test.go:1: fine\n--- PASS: A\n=== RUN B\n  a_test.go:9: got 1\n--- FAIL: B\n';
  expect(cluesIn(output)).toEqual(['a_test.go:9: got 1', '--- FAIL: B']);
});

test.each(['packages/a typecheck: ', '@b/a:typecheck: '])('a fault is found after the prefix %s', (prefix) => {
  const fault = `${prefix}src/a.ts(5,3): error TS2322: wrong`;
  expect(cluesIn(`${fault}\n${prefix}Done\n`)).toEqual([fault]);
});

test('an interrupted run still explains what had failed by then', () => {
  const steps = [{ id: 'lint', status: 'failed', ms: 1, reason: 'exit code 1', tail: 'line too long' }];
  const result = { ok: false, interrupted: true, steps, modified: [], notChecked: [], blindSpots: [] };
  expect(runSummary(result, colorsFor({}))).toMatch(/│ line too long\n\nInterrupted/);
});

test('a misspelt step id or value in the config gets a suggestion', () => {
  const repo = repoWithChecks({ lint: 'true' });
  repo.write({ '.agents/agentguard.yml': 'steps: { lint: { run: true }, lnit: { skip: slow } }' });
  expect(repo.cli(['verify'])).toMatchObject({ status: 0, stdout: expect.stringContaining('Did you mean "lint"?') });
  repo.write({ '.agents/agentguard.yml': 'gate: { run: ful }' });
  expect(repo.cli(['verify'])).toMatchObject({ status: 2, stderr: expect.stringContaining('Did you mean "full"?') });
});

test('a tool that is missing because nothing is installed says so', () => {
  const files = { 'package.json': { devDependencies: { xo: '1' } } };
  const repo = repoWithChecks({ lint: '' }, { steps: { lint: { run: 'xo' } }, files });
  expect(repo.cli(['verify']).stdout.replace(/\s+/g, ' ')).toContain('xo is not installed. There is no node_modules');
});
