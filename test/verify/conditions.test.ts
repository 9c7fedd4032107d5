import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { CI, ci, job, registryOf } from '../support/registry.ts';
import { A_IS_GOOD, DEFAULT_MODE, expectExit, roomRepo } from '../support/room.ts';

const TOLERATED = { id: 't', run: 'npm test', 'continue-on-error': true };
const NOTED = { id: 't', run: 'npm test || echo failed=true >> $GITHUB_OUTPUT' };
const gate = (condition: string) => ({ if: condition, run: 'echo "::error::failed"\nexit 1' });
const action = (steps: object[], more = {}) => ({
  'check/action.yml': stringify({
    ...more,
    runs: { using: 'composite', steps: steps.map((step) => ({ ...step, shell: 'bash' })) },
  }),
});

describe('a gate fails exactly when its check does', () => {
  test.each(
    Object.entries({
      'an outcome': { steps: [TOLERATED, { if: "steps.t.outcome == 'failure'", run: 'exit 1' }] },
      'any outcome': { steps: [TOLERATED, gate("contains(steps.*.outcome, 'failure')")] },
      'an output': { steps: [NOTED, gate("steps.t.outputs.failed == 'true'")] },
      'a pasted outcome': { steps: [TOLERATED, { if: 'always()', run: '[ ${{ steps.t.outcome }} = success ]' }] },
      env: {
        steps: [
          TOLERATED,
          { env: { BAD: "${{ steps.t.outcome != 'success' }}" }, run: 'if [ $BAD = true ]; then exit 1; fi' },
        ],
      },
      GITHUB_ENV: {
        steps: ['echo OK=yes >> $GITHUB_ENV', 'npm test || echo OK=no >> $GITHUB_ENV', gate("env.OK != 'yes'")],
      },
      'a step between': {
        steps: [TOLERATED, { if: "steps.t.outcome == 'failure'", run: 'echo BAD=1 >> $GITHUB_ENV' }, gate('env.BAD')],
      },
      "an action's output": {
        steps: [{ id: 'c', uses: './check' }, gate("steps.c.outputs.bad == 'true'")],
        files: action([TOLERATED], { outputs: { bad: { value: "${{ steps.t.outcome == 'failure' }}" } } }),
      },
      "an action's outcome": {
        steps: [{ id: 'c', uses: './check', 'continue-on-error': true }, gate("steps.c.outcome == 'failure'")],
        files: action([{ run: 'npm test' }, { run: 'echo done' }]),
      },
      "a job's output": {
        jobs: {
          a: { steps: [NOTED], outputs: { failed: '${{ steps.t.outputs.failed }}' } },
          b: { needs: ['a'], if: 'needs.a.outputs.failed', steps: ['exit 1'] },
        },
      },
    }),
  )('through %s', (_, scenario) => {
    const repo = roomRepo(DEFAULT_MODE, { checks: { test: A_IS_GOOD }, ...scenario });
    expect(expectExit(repo.verify('--json'), 0).json()).toMatchObject({ recorded: true, notChecked: [] });
    repo.write({ 'src/a.txt': 'bad\n' });
    expectExit(repo.verify(), 1);
    expectExit(repo.cli(['record']), 1);
  });
});

test('a second attempt runs only after a failure', () => {
  const steps = [TOLERATED, { if: "steps.t.outcome == 'failure'", run: 'npm run test:again' }];
  const repo = roomRepo(DEFAULT_MODE, { checks: { test: A_IS_GOOD, 'test:again': 'assert(false)' }, steps });
  expectExit(repo.verify(), 0);
  repo.write({ 'src/a.txt': 'bad\n' });
  expect(repo.statuses()).toMatchObject({ 'test-again': 'failed' });
});

test.each([
  ['echo "go=$(git diff --name-only HEAD~1)" >> $GITHUB_OUTPUT', false],
  ['echo "go=$(frobnicate)" >> $GITHUB_OUTPUT', false],
  ['echo "go=$(cat package.json)" >> $GITHUB_OUTPUT', true],
])('may `%s` turn a check off? %j', (run, may) => {
  const steps = [
    { id: 's', run },
    { if: 'steps.s.outputs.go', run: 'npm test' },
  ];
  const placed = registryOf({ [CI]: ci({ a: job(steps) }) }).jobs[0].actions.at(-1);
  expect(placed).toMatchObject({ step: 'test' });
  expect(placed !== undefined && 'conditions' in placed).toBe(may);
});

test.each([
  [{ uses: 'some/checker@v1' }, true],
  [{ run: 'npm test', env: { A: '${{ secrets.A }}' }, 'working-directory': '/elsewhere' }, true],
  [{ run: 'npm ci' }, false],
])('a gate on %j is skipped, and listed: %j', (source, unchecked) => {
  const steps = [{ ...source, id: 't', 'continue-on-error': true }, gate("steps.t.outcome == 'failure'")];
  expect(registryOf({ [CI]: ci({ a: job(steps) }) }).steps.at(-1)).toMatchObject({ decision: 'skip', unchecked });
});

test('in a job that follows results, a step that asks for a label is still no check', () => {
  const first = job([{ id: 's', run: 'echo "go=$(cat package.json)" >> $GITHUB_OUTPUT' }], {
    outputs: { go: '${{ steps.s.outputs.go }}' },
  });
  const asks = gate("!contains(github.event.pull_request.labels.*.name, 'ok')");
  const { steps } = registryOf({
    [CI]: ci({ first, b: job([asks], { needs: 'first', if: 'needs.first.outputs.go' }) }),
  });
  expect(steps.at(-1)).toMatchObject({ decision: 'skip', unchecked: false });
});
