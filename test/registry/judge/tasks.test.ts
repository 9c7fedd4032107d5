import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { judge, scripts } from '../../support/judge.ts';
import { PROJECT, scratchFolder } from '../../support/rig.ts';

const tasks = (...args) => judge(...args).flatMap((piece) => piece.tasks);
const texts = (...args) => tasks(...args).map(({ script }) => script);

describe('a package script', () => {
  const TABLE = { pretest: 'tsc', test: 'npm run lint && NODE_ENV=test vitest run', lint: 'eslint "src/**"' };

  test('is opened into its hooks and parts, with the arguments on the last', () => {
    const [build, lint, unit] = tasks('npm test -- --coverage', scripts(TABLE));
    expect(build).toMatchObject({ script: 'tsc', writes: true, env: { npm_lifecycle_event: 'pretest' } });
    expect(lint).toMatchObject({ kind: 'lint', call: { tool: 'eslint', launcher: ['eslint'], args: ['src/**'] } });
    expect(unit).toMatchObject({
      script: 'vitest run --coverage',
      path: ['node_modules/.bin'],
      requires: ['vitest'],
      env: { NODE_ENV: 'test', npm_package_name: 'app', npm_package_version: '1.2.3' },
    });
  });

  test.each([
    ['a setting changes how it runs', 'npm test', { ...scripts(TABLE), '.npmrc': 'node-options=--no-warnings' }],
    ['it reads what only npm sets', 'npm test', scripts({ test: 'jest $npm_config_x' })],
    ['its hooks depend on the version', 'pnpm test', scripts(TABLE, { packageManager: 'pnpm@8.0.0' })],
    ["the manager's own shell may differ", 'bun run lint', scripts({ lint: 'eslint src/*.ts' })],
    ['its builds run side by side', 'pnpm run /^b/', scripts({ b1: 'rollup -c', b2: 'tsup' })],
  ])('stays whole when %s', (_, script, files) => {
    expect(texts(script, files)).toEqual([script]);
  });

  test("starts through Yarn under Plug'n'Play", () => {
    const files = scripts({ lint: 'eslint .' }, { packageManager: 'yarn@4.0.0' });
    expect(tasks('yarn lint', files)).toMatchObject([{ call: { launcher: ['yarn', 'exec', 'eslint'], args: ['.'] } }]);
    expect(texts('yarn lint', { ...files, '.yarnrc.yml': 'nodeLinker: node-modules' })).toEqual(['eslint .']);
  });
});

test.each([
  ['eslint .\njest', ['eslint .', 'jest']],
  ['eslint . && jest\ntsc', ['eslint . && jest\ntsc']],
  ['export A=1\njest', ['export A=1\njest']],
  ['jest || true', ['jest || true']],
])('%j is split only where that changes nothing', (script, expected) => {
  expect(texts(script)).toEqual(expected);
});

test('a call is set only when every word is known', () => {
  expect(tasks('cd src && uv run ruff check .')).toMatchObject([
    { cwd: 'src', call: { launcher: ['uv', 'run', 'ruff'], args: ['check', '.'] } },
  ]);
  for (const script of ['eslint src/*.ts', 'eslint $FILES', 'c8 jest']) expect(tasks(script)[0].call).toBeUndefined();
});

test('a check that writes on the side runs as written', () => {
  expect(texts('ruff check .', { 'ruff.toml': 'fix = true' })).toEqual(['ruff check .']);
  expect(texts('go build ./cmd/app')).toEqual(['go build ./cmd/app']);
});

test('a check that reads history says so', () => {
  expect(tasks('commitlint --from origin/main\neslint .').map(({ readsHistory }) => readsHistory)).toEqual([
    true,
    false,
  ]);
});

test.each([
  ["npm run --silent test -- 'a b' c", 'echo own'],
  ["pnpm --silent test 'a b' c", 'echo own'],
  ['pnpm --silent test', 'echo posttest'],
])('the tasks of %s print what the package manager prints', (script, first) => {
  const show = 'printf "[%s]" $npm_lifecycle_event $npm_package_name $npm_package_version';
  const files = scripts({ pretest: show, test: `${first} && ${show}`, posttest: show });
  const cwd = scratchFolder();
  writeFileSync(join(cwd, 'package.json'), JSON.stringify(files['package.json']));
  const base = {
    PATH: `${join(PROJECT, 'node_modules/.bin')}:${process.env.PATH}`,
    HOME: cwd,
    pnpm_config_verify_deps_before_run: 'false',
  };
  const run = (text, env = {}) => execFileSync('sh', ['-c', text], { cwd, env: { ...base, ...env }, encoding: 'utf8' });
  const opened = tasks(script, files);
  expect(opened.length).toBeGreaterThan(2);
  expect(opened.map((task) => run(task.script, task.env)).join('')).toBe(run(script));
});
