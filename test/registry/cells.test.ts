import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { CI, ci, commands, job, registryOf, running } from '../support/registry.ts';

const LINUX = { system: 'Linux', arch: 'X64', nodeMajor: 22 } as const;
const MAC = { system: 'macOS', arch: 'ARM64', nodeMajor: 22 } as const;
const VERSIONS = { strategy: { matrix: { node: [18, 20, 22] } } };
const LINT = 'npm run lint';

const onSystems = (...os: string[]) => ({ strategy: { matrix: { os } }, 'runs-on': '${{ matrix.os }}' });
const plan = (jobs: object, machine: typeof LINUX | typeof MAC = LINUX, files = {}) =>
  registryOf({ [CI]: ci(jobs), ...files }, {}, undefined, machine);
const tools = ({ steps }) => running(steps).flatMap(({ tasks }) => tasks.flatMap((task) => task.tools));
const unchecked = ({ steps }) => steps.filter((step) => step.unchecked).map(({ command }) => command);

describe('a Mac', () => {
  test.each([
    { if: "runner.os == 'Linux'", run: LINT },
    { if: "runner.arch == 'X64'", run: LINT },
    { run: `if [ "$RUNNER_OS" = Linux ]; then ${LINT}; fi` },
  ])('runs %j', (step) => {
    for (const systems of [['ubuntu-latest'], ['ubuntu-latest', 'macos-latest']]) {
      const registry = plan({ a: job(['npm test', step], onSystems(...systems)) }, MAC);
      expect(tools(registry)).toEqual(['vitest', 'eslint']);
      expect(registry.jobs.at(-1)?.variables).toMatchObject({ RUNNER_OS: 'Linux', RUNNER_ARCH: 'X64' });
    }
  });

  test("runs Linux's form of a check, and a check that only a Mac has", () => {
    const steps = [
      { if: "runner.os == 'Linux'", run: 'vitest run --coverage' },
      { if: "runner.os != 'Linux'", run: 'npm test' },
      { if: "runner.os == 'macOS'", run: LINT },
    ];
    const registry = plan({ a: job(steps, onSystems('macos-latest', 'ubuntu-latest')) }, MAC);
    expect(commands(registry.steps)).toEqual(['vitest run --coverage', LINT]);
  });

  test('takes its own binary', () => {
    const { steps } = plan({ a: job(['bin/$RUNNER_OS-${{ runner.arch }}/lint ${{ runner.os }}']) }, MAC);
    expect(steps[0].command).toBe('bin/macOS-ARM64/lint Linux');
  });
});

describe('a check of one cell runs', () => {
  test.each([
    ['env', { if: "env.OLDEST == 'true'", run: LINT }, { env: { OLDEST: '${{ matrix.node == 18 }}' } }],
    ['the index', { if: 'strategy.job-index == 1', run: LINT }, {}],
    ['a shell', { run: `if [ \${{ matrix.node }} = 18 ]; then ${LINT}; fi` }, {}],
    ['a variable', { run: `[ $NODE_VERSION != 18 ] || ${LINT}`, env: { NODE_VERSION: '${{ matrix.node }}' } }, {}],
    ['an action', { uses: './check', with: { node: '${{ matrix.node }}' } }, {}],
  ])('through %s', (_, step, more) => {
    const steps = [{ if: 'inputs.node == 18', run: LINT, shell: 'bash' }];
    const files = { 'check/action.yml': stringify({ runs: { using: 'composite', steps } }) };
    const registry = plan({ a: job(['npm test', step], { ...VERSIONS, ...more }) }, LINUX, files);
    expect(tools(registry)).toEqual(['vitest', 'eslint']);
    expect(unchecked(registry)).toEqual([]);
  });

  test("through a reusable workflow's job, with its preparation", () => {
    const jobs = { test: job(['npm test']), lint: job(['cp package.json a.json', LINT], { if: 'inputs.node == 18' }) };
    const files = { '.github/workflows/called.yml': ci(jobs, { on: 'workflow_call' }) };
    const caller = { ...VERSIONS, uses: './.github/workflows/called.yml', with: { node: '${{ matrix.node }}' } };
    expect(commands(plan({ caller }, LINUX, files).steps)).toEqual(['npm test', 'cp package.json a.json', LINT]);
  });

  test('beside a call of the same tool', () => {
    const script = 'eslint src\nif [ ${{ matrix.node }} = 18 ]; then eslint docs; fi';
    expect(commands(plan({ a: job([script], VERSIONS) }).steps).join()).toContain('[ 18 = 18 ]');
  });

  test('or is listed, when its cell is for another system', () => {
    const only = (run: string) => ({ if: "runner.os == 'Windows'", run });
    const steps = [only('choco install x'), 'npm test', only(LINT)];
    expect(unchecked(plan({ a: job(steps, onSystems('ubuntu-latest', 'windows-latest')) }))).toEqual([LINT]);
  });
});

test('repeats on other platforms and versions are named, and not unchecked', () => {
  const matrix = { os: ['ubuntu-latest', 'macos-14'], 'node-version': [18, 22] };
  const registry = plan({
    a: job(['vitest run --outputFile ${{ matrix.os }}-${{ matrix.node-version }}'], {
      strategy: { matrix },
      'runs-on': '${{ matrix.os }}',
    }),
    b: job(['vitest run --retry=2'], { 'runs-on': 'windows-latest' }),
    c: job(['vitest run']),
  });
  expect(registry.otherCells).toEqual(['node 18', 'macos-14', 'windows-latest']);
  expect(registry.steps.map(({ decision }) => decision)).toEqual(['run', 'run']);
});

test('two calls of one Docker action are two checks', () => {
  const call = (args: string) => job([{ uses: 'docker://some/image', with: { args } }]);
  expect(plan({ a: call('unit'), b: call('e2e'), c: call('e2e') }).steps.map((step) => step.job)).toEqual(['a', 'b']);
});
