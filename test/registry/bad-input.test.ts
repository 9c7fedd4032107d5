import fc from 'fast-check';
import { expect, test } from 'vitest';
import { describeError, Problem } from '../../src/system/problem.ts';
import { CI, ci, commands, job, stepsOf } from '../support/registry.ts';
import { createRepo, workflow } from '../support/rig.ts';

function refusal(files, config = {}) {
  try {
    stepsOf(files, config);
  } catch (error) {
    if (error instanceof Problem) return describeError(error);
    throw error;
  }
  return 'accepted';
}

const action = (...uses: string[]) => ({ runs: { using: 'composite', steps: uses.map((name) => ({ uses: name })) } });
const axis = Array.from({ length: 20 }, (_, index) => index);
const fanOut = Object.fromEntries(
  axis.map((n) => [`a${n}/action.yml`, action(...Array(9).fill(n < 8 ? `./a${n + 1}` : 'x/setup@v1'))]),
);

test.each([
  ['broken YAML', { [CI]: 'on: [pull_request\njobs:' }, /ci\.yml:\d+:\d+: broken YAML/],
  ['no jobs', { [CI]: 'on: pull_request\n' }, /has no jobs/],
  ['steps that are no list', { [CI]: ci({ a: { steps: { run: 'x' } } }) }, /ci\.yml:4:5: steps must be a list/],
  ['a job that needs a missing one', { [CI]: ci({ a: job([], { needs: 'b' }) }) }, /ci\.yml:5:5: job "a" needs "b"/],
  ['a cycle of jobs', { [CI]: ci({ a: job([], { needs: 'b' }), b: job([], { needs: 'a' }) }) }, /cycle: a → b → a/],
  [
    'a cycle of actions',
    { [CI]: workflow({ uses: './a' }), 'a/action.yml': action('./a') },
    /a\/action\.yml:1:\d+: .* cycle/,
  ],
  ['a cycle of workflows', { [CI]: ci({ a: { uses: `./${CI}` } }) }, /ci\.yml:4:5: .* cycle/],
  [
    'a huge matrix',
    { [CI]: ci({ a: job([], { strategy: { matrix: { a: axis, b: [...axis] } } }) }) },
    /ci\.yml:6:7: .*256 cells/,
  ],
  ['actions that multiply', { [CI]: workflow({ uses: './a0' }), ...fanOut }, /limit of \d+ steps/],
])('%s is refused with its place', (_, files, message) => {
  expect(refusal(files)).toMatch(message);
});

test("a cycle in the config's after is refused at its line", () => {
  const files = {
    [CI]: workflow('npm run build', 'npm test'),
    '.agents/agentguard.yml': 'steps:\n  build:\n    after: [test]\n',
  };
  expect(refusal(files, { steps: { build: { after: ['test'] } } })).toMatch(
    /agentguard\.yml:3:5: .*build → test → build/,
  );
});

test('a byte order mark, CRLF, .yaml and an empty neighbour change nothing', () => {
  const text =
    '\ufeffon: pull_request\njobs:\n  a:\n    steps:\n      - run: |\n          npm ci\n          npm test\n';
  const files = {
    '.github/workflows/é a.yaml': text.replaceAll('\n', '\r\n'),
    '.github/workflows/off.yml': '# on: push\n',
  };
  expect(commands(stepsOf(files))).toEqual(['npm test']);
});

test('a workflow of any shape gives steps or a Problem', () => {
  const repo = createRepo();
  const keys =
    'steps run uses with if env needs strategy matrix include exclude services container defaults shell parallel id outputs runs-on working-directory timeout-minutes __proto__ constructor';
  const scalar = fc.constantFrom(
    null,
    true,
    0,
    '',
    'npm test',
    './',
    '../..',
    'constructor',
    'actions/checkout@v4',
    '${{ matrix }}',
    '${{ github }}',
    '${{ fromJSON(vars.X) }}',
    '${{',
  );
  const { value, mapping } = fc.letrec((again) => ({
    value: fc.oneof({ maxDepth: 3 }, scalar, fc.array(again('value'), { maxLength: 3 }), again('mapping')),
    mapping: fc.dictionary(fc.constantFrom(...keys.split(' ')), again('value'), { maxKeys: 4 }),
  }));
  fc.assert(
    fc.property(mapping, fc.array(mapping, { maxLength: 3 }), value, (settings: object, steps, matrix) => {
      const text = JSON.stringify({ on: 'pull_request', jobs: { a: { steps, strategy: { matrix }, ...settings } } });
      try {
        expect(stepsOf({ [CI]: text }, {}, repo)).toBeInstanceOf(Array);
      } catch (error) {
        if (!(error instanceof Problem)) throw error;
        expect(error.details.place?.file).toBe(CI);
      }
    }),
    { seed: 1, numRuns: 250 },
  );
});
