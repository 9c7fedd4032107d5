import { expect, test } from 'vitest';
import { createRepo, workflow } from '../../support/rig.ts';

const SCRIPTS = {
  format: 'prettier --check .',
  lint: 'eslint . --max-warnings 0',
  types: 'tsc --noEmit',
  test: 'vitest run',
};

function testOf(name: string, value: number) {
  return `import { expect, test } from "vitest";\nimport { ${name} } from "../src/${name}";\ntest("${name}", () => expect(${name}).toBe(${value}));\n`;
}

/** The base has a fault for each tool in files that no test changes, so a pass shows that they were not checked. */
function project(scripts: Record<string, string> = SCRIPTS) {
  const repo = createRepo({
    '.github/workflows/ci.yml': workflow(...Object.keys(scripts).map((name) => `npm run ${name}`)),
    'package.json': { type: 'module', scripts },
    'tsconfig.json': { compilerOptions: { strict: true }, include: ['src'] },
    'eslint.config.js': 'export default [{ ignores: ["vendor/"] }, { rules: { "no-var": 2 } }];\n',
    '.prettierignore': 'vendor/\n',
    'src/a.ts': 'export const a: number = 1;\n',
    'src/b.ts': 'export const b: number = 1;\n',
    'test/a.test.ts': testOf('a', 1),
    'test/b.test.ts': testOf('b', 2),
    'old.js': 'var   old',
  });
  repo.installTools('prettier', 'eslint', 'typescript', 'vitest', '@biomejs/biome');
  repo.git('switch', '-qc', 'work');
  const verify = (...args: string[]) => {
    const { steps } = repo.cli(['verify', '--json', ...(args.length > 0 ? args : ['--changed'])]).json();
    return Object.fromEntries(steps.map(({ id, status }) => [id, status]));
  };
  return { repo, verify };
}

test('source gets the formatter, the type check and its related tests, and that is no full pass', () => {
  const { repo, verify } = project();
  repo.write({ 'src/a.ts': 'export const a: number = 2 - 1;\n' });
  expect(verify()).toEqual({ format: 'passed', lint: 'passed', types: 'passed', test: 'passed' });
  expect(repo.cli(['record', '--json']).json().owed).toEqual(['format', 'lint', 'types', 'test']);
});

test('every failure is reported, and nothing is fixed', () => {
  const { repo, verify } = project();
  repo.write({ 'src/a.ts': 'export const a: number = "1"', 'new.js': 'var fresh;\n' });
  expect(verify()).toEqual({ format: 'failed', lint: 'failed', types: 'failed', test: 'failed' });
  expect(repo.read('src/a.ts')).toBe('export const a: number = "1"');
});

test('the second tool of a script runs after the first has failed', () => {
  const { repo } = project({ lint: 'prettier --check . && eslint .' });
  repo.write({ 'new.js': 'var   fresh' });
  const { status, output } = repo.cli(['verify', '--changed']);
  expect(status).toBe(1);
  expect(output).toMatch(/Code style issues[\s\S]*no-var/);
});

test('each tool honours its own ignore rules, and named paths leave out other dirty files', () => {
  const { repo, verify } = project({ format: SCRIPTS.format, lint: SCRIPTS.lint });
  repo.write({ 'vendor/lib.js': 'var   lib', 'data.unknown': '', 'theirs.js': 'var   theirs' });
  expect(verify('vendor', 'data.unknown')).toEqual({ format: 'passed', lint: 'passed' });
});

test("a tool's config runs that tool on the whole repository", () => {
  const { repo, verify } = project();
  repo.write({ '.prettierrc': '{}\n' });
  expect(verify()).toEqual({ format: 'failed' });
});

test('Markdown gets only the formatter, and generated output nothing', () => {
  const { repo, verify } = project();
  repo.write({ 'dist/index.js': 'var   built' });
  expect(repo.cli(['verify', '--changed']).status).toBe(0);
  repo.write({ 'README.md': '#   Title' });
  expect(verify()).toEqual({ format: 'failed' });
});

test('a step that cannot be narrowed runs whole', () => {
  const { repo, verify } = project({ check: 'node tools/build/src/check.js' });
  repo.write({ 'tools/build/src/check.js': 'process.exit(1);\n' });
  expect(verify()).toEqual({ check: 'failed' });
});

test('odd file names reach the tools as they are', () => {
  const { repo } = project({ format: SCRIPTS.format, lint: SCRIPTS.lint, check: 'biome lint .' });
  const names = ['--fix.js', '[id].js', 'two\nlines.js', '$(touch x).js', '!not.js', '{a,b}.js', "it's.js"];
  repo.write({ 'i.js': 'debugger;var   i' });
  repo.write(Object.fromEntries(names.map((name, index) => [name, `debugger;var   v${index}`])));
  const { steps } = repo.cli(['verify', '--json', '--', ...names]).json();
  expect(steps).toHaveLength(3);
  for (const { status, log } of steps) {
    const reported = repo
      .read(log)
      .split('\n')
      .filter((line) => !line.startsWith('$ '))
      .join('\n');
    expect(status).toBe('failed');
    for (const name of names) expect(reported).toContain(name.replace('two\n', ''));
    expect(reported).not.toMatch(/\bi\.js/);
  }
  expect(repo.exists('x')).toBe(false);
});

test('plan shows the exact commands and why each step is in or out', () => {
  const { repo } = project();
  repo.write({ 'README.md': '#   Title' });
  const { files, steps } = repo.cli(['plan', '--changed', '--json']).json();
  expect(files).toEqual(['README.md']);
  expect(steps.filter(({ decision }) => decision === 'run').map(({ command }) => command)).toEqual([
    'prettier --ignore-unknown --no-error-on-unmatched-pattern --check README.md',
  ]);
  expect(repo.cli(['plan', 'README.md']).stdout).toMatch(/test +it reads none of the files/);
});
