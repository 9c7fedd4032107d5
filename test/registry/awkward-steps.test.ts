import { describe, expect, test } from 'vitest';
import { judge, scripts } from '../support/judge.ts';
import { byId, CI, ci, commands, job, running, stepsOf } from '../support/registry.ts';
import { createRepo, workflow } from '../support/rig.ts';

const stepsFor = (steps, files = {}, more = {}) => stepsOf({ [CI]: ci({ a: job(steps, more) }), ...files });
const ids = (steps) => running(steps).map(({ id }) => id);

describe('judging', () => {
  const declared = (table, name) => scripts(table, { devDependencies: { [name]: '1' } });
  const nox = (body) => ({ 'noxfile.py': `def get(s):\n    s.run("git", "clone", "x")\n\n${body}` });

  test.each([
    ['npm test', declared({ test: 'check-things src' }, 'check-things'), 'run'],
    ['npm run lint:x', declared({ 'lint:x': 'frob src' }, 'frob'), 'run'],
    ['npm run lint:x', declared({ 'lint:x': 'frob --fix' }, 'frob'), 'undecided'],
    ['npm run lint:x', scripts({ 'lint:x': 'frob src' }), 'undecided'],
    ['npm test', declared({ test: 'frob src' }, 'frob'), 'undecided'],
    ['npm test', scripts({ test: 'npm run again', again: 'npm test' }), 'undecided'],
    ['./check.sh', { 'check.sh': '#!/bin/sh\n./check.sh\n' }, 'undecided'],
    ['npm pack --dry-run', scripts({}), 'run'],
    ['pnpm jsr publish --dry-run', scripts({}), 'run'],
    ['pnpm jsr publish', scripts({}), 'skip'],
    ['node test/setup-old.js', { 'test/setup-old.js': '' }, 'undecided'],
    ['node spec/ssr/render.js', { 'spec/ssr/render.js': '' }, 'run'],
    ['nox -s hints', nox('def hints(s):\n    s.run("mypy")\n'), 'run'],
    ['nox -s test', nox('def test(s):\n    get(s)\n'), 'undecided'],
    ['nox -s test', nox('@nox.session(name="test")\ndef other(s):\n    get(s)\n'), 'undecided'],
    ['node build.js ensure-tools', { 'build.js': '' }, 'undecided'],
    ['coverage run $(cat flags) -m pytest', {}, 'run'],
  ])('%s', (script, files, decision) => {
    expect(judge(script, files).map((piece) => piece.decision)).toEqual([decision]);
  });

  test.each([
    ['format:check', 'format'],
    ['check-types', 'typecheck'],
    ['check:lint', 'lint'],
  ])('an own program under %s is of the kind %s', (name, kind) => {
    const files = { ...scripts({ [name]: 'node check.js' }), 'check.js': '' };
    expect(judge(`npm run ${name}`, files)[0].kind).toBe(kind);
  });

  test('a check that only logs holds no later step up', () => {
    const files = { 'lint.js': 'fs.appendFileSync(log, "x")', 'build.js': '' };
    expect(['lint.js', 'build.js'].map((file) => judge(`node ${file}`, files)[0].tasks[0].writes)).toEqual([
      false,
      true,
    ]);
  });

  test('set-up behind a false condition is cut out', () => {
    const [piece] = judge(
      'if [ "$RUNNER_OS" = Windows ]; then\n  npm i x\nelse\n  eslint .\nfi',
      {},
      { env: { RUNNER_OS: 'Linux' } },
    );
    expect(piece).toMatchObject({ decision: 'run', command: 'eslint .' });
    const changed = judge('CI=no\nif [ "$CI" = true ]; then eslint .; else npm i x; fi');
    expect(changed.map(({ decision }) => decision)).toEqual(['skip']);
  });

  test.each([
    "fs.rmSync(path.join(__dirname, '..', 'node_modules'), { recursive: true })",
    "execSync('rm -rf ../other')",
    "execSync('git config --system user.name x')",
    "execSync('git fetch origin')",
    "execSync('git clean -fdx')",
    "execSync('npx playwright install')",
    "execSync('pnpm exec changeset publish')",
    "execSync('yarn')",
    "execFileSync(npmPath, ['publish'])",
    "fs.copyFileSync('.env.example', '/etc/app.env')",
  ])('a test whose code has %s does not run', (code) => {
    expect(judge('node scripts/test.js', { 'scripts/test.js': code })[0].decision).toBe('undecided');
  });

  test.each([
    "fs.rmSync(path.join(__dirname, '..', 'src'), { recursive: true })",
    "execSync('rm -rf src')",
    "execSync('git config --global user.name x')",
    "execSync('git tag v1')",
    "fs.copyFileSync('.env.example', '.env')",
  ])('a test whose code has %s runs', (code) => {
    expect(judge('node scripts/test.js', { 'scripts/test.js': code })[0].decision).toBe('run');
  });

  test('a fix that only explains a failure is left out', () => {
    const pieces = judge('prettier --check . || (prettier --write .; git diff; exit 1)');
    expect(pieces.flatMap(({ tasks }) => tasks.map(({ script }) => script))).toEqual(['prettier --check .']);
  });
});

describe('ids', () => {
  test('a plainer call that is added later takes no id away', () => {
    expect(ids(stepsFor(['npm test -- --coverage']))).toEqual(['test-coverage']);
    expect(ids(stepsFor(['npm test', 'npm test -- --coverage']))).toEqual(['test', 'test-coverage']);
  });

  test('the workflow can name a step', () => {
    expect(byId(stepsFor([{ id: 'unit', run: 'npm ci\nnpm test' }]), 'unit').command).toBe('npm test');
  });
});

describe('what a skipped step leaves out', () => {
  test('a check of its output is skipped', () => {
    expect(commands(stepsFor(['frob > diff.txt', 'test -s diff.txt', 'npm test']))).toEqual(['npm test']);
  });

  test("a swap in one version's cell does not stop the check", () => {
    const steps = [{ if: 'matrix.node == 22', run: 'npm i react@17' }, 'npm test'];
    expect(commands(stepsFor(steps, {}, { strategy: { matrix: { node: [22, 24] } } }))).toEqual(['npm test']);
  });

  test('after a skipped start of a database, its tests are skipped', () => {
    const manifest = { scripts: { test: 'vitest run', lint: 'eslint .' }, dependencies: { pg: '8' } };
    const files = { 'package.json': manifest, 'compose.yml': 'image: postgres' };
    expect(commands(stepsFor(['docker compose up -d', 'npm test', 'npm run lint'], files))).toEqual(['npm run lint']);
  });

  test('keeping up with releases is no swap, and asking for the oldest is one', () => {
    expect(commands(stepsFor(['cargo update', 'cargo test']))).toEqual(['cargo test']);
    expect(commands(stepsFor(['cargo update -Z minimal-versions', 'cargo test']))).toEqual([]);
  });

  test('tests that name Docker are skipped', () => {
    const steps = stepsFor(['npm test -- --project=docker', 'pytest -m "not docker"']);
    expect(commands(steps)).toEqual(['pytest -m "not docker"']);
  });
});

test('a workflow that tests only on macOS runs here', () => {
  const mac = ci({ a: job(['npm test -- unit'], { 'runs-on': 'macos-latest' }) });
  expect(commands(stepsFor(['npm test'], { '.github/workflows/unit.yml': mac }))).toContain('npm test -- unit');
});

test('programs hand on variables, are found on an added PATH, and generate before an assertion', () => {
  const repo = createRepo({
    [CI]: workflow(
      'node check-env.js',
      'echo "$PWD/bin" >> $GITHUB_PATH',
      'check-it',
      'node gen.js',
      'git diff --quiet',
    ),
    'check-env.js': `require('fs').appendFileSync(process.env.GITHUB_ENV, 'FROM=program\\n')`,
    'bin/check-it': '#!/bin/sh\ntest "$FROM" = program\n',
    'gen.js': `require('fs').writeFileSync('out.txt', 'same')`,
    'out.txt': 'same',
    'notes.md': '',
  });
  repo.write({ 'notes.md': 'uncommitted' });
  const { steps } = repo.cli(['plan', '--json']).json();
  expect(running(steps).map(({ id, after }) => [id, after])).toEqual([
    ['check-env', []],
    ['check-it', ['check-env']],
    ['gen', ['check-env']],
    ['git-diff', ['check-env', 'gen']],
  ]);
});
