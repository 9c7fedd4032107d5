import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { createRepo, PROJECT, type TestRepo, workflow } from '../support/rig.ts';

const shared = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'agentguard-install-')));
const source = join(shared, 'source');
const SPECS = { tarball: join(shared, 'agentguard.tgz'), 'Git URL': `git+file://${source}` };

/** The user's way to the registry, without what `npm run` added. */
const registryEnv = Object.fromEntries(
  Object.entries(process.env).filter(([name]) =>
    /proxy$|^ssl_cert|ca_certs$|^npm_config_(registry|userconfig|cache)$/i.test(name),
  ),
);
registryEnv.PATH = [join(shared, 'node_modules/.bin'), process.env.PATH].join(delimiter);

beforeAll(() => {
  const run = (cwd: string, program: string, ...args: string[]) =>
    execFileSync(program, args, { cwd, encoding: 'utf8' });
  for (const path of run(PROJECT, 'git', 'ls-files', '-z', '-co', '--exclude-standard').split('\0').filter(Boolean)) {
    if (fs.existsSync(join(PROJECT, path))) fs.cpSync(join(PROJECT, path), join(source, path));
  }
  run(source, 'git', 'init', '-q');
  run(source, 'git', 'add', '-A');
  run(source, 'git', '-c', 'user.name=Test', '-c', 'user.email=test@example.com', 'commit', '-qm', 'source');
  run(source, 'npm', 'ci', '--ignore-scripts');
  run(source, 'npm', 'pack', '--silent', '--pack-destination', shared);
  fs.renameSync(join(shared, String(fs.readdirSync(shared).find((name) => name.endsWith('.tgz')))), SPECS.tarball);
  run(shared, 'npm', 'install', '--prefix', shared, '--no-save', 'yarn@1', 'pnpm@10');
});

afterAll(() => fs.rmSync(shared, { recursive: true, force: true }));

const INSTALLS = {
  npm: (spec: string) => ['install', '--save-dev', spec],
  pnpm: (spec: string) => ['add', '--save-dev', spec],
  yarn: (spec: string) => ['add', '--dev', spec],
};

function installed(manager: keyof typeof INSTALLS, spec: string) {
  const repo = createRepo({
    '.github/workflows/ci.yml': workflow(`${manager} install`, `${manager} test`),
    '.gitignore': 'node_modules\n',
    'package.json': { name: 'app', version: '1.0.0', scripts: { test: 'node test.js' } },
    'test.js': "require('node:assert').ok(true);\n",
  });
  Object.assign(repo.env, registryEnv);
  const hooks = fs.readdirSync(repo.path('.git/hooks'));
  if (manager === 'pnpm' && spec.startsWith('git')) {
    // pnpm builds a Git dependency only once it is listed, and prints the lines to add.
    const lines = /^onlyBuiltDependencies:\n.*\n/m.exec(repo.run(manager, INSTALLS[manager](spec)).output)?.[0];
    repo.write({ 'pnpm-workspace.yaml': String(lines) });
  }
  succeeds(repo, manager, ...INSTALLS[manager](spec));
  expect(fs.readdirSync(repo.path('.git/hooks'))).toEqual(hooks);
  const touched = repo.git('status', '--porcelain').split('\n');
  expect(touched.filter((line) => !/package\.json|lock|pnpm-workspace/.test(line))).toEqual([]);
  return repo;
}

function succeeds(repo: TestRepo, program: string, ...args: string[]) {
  const result = repo.run(program, args);
  expect(result.status, result.output).toBe(0);
  return result.output;
}

describe.each(Object.keys(INSTALLS) as (keyof typeof INSTALLS)[])('with %s', (manager) => {
  test.each(Object.entries(SPECS))('it installs from a %s, verifies, and guards a commit', (_, spec) => {
    const repo = installed(manager, spec);
    const agentguard = (...args: string[]) =>
      succeeds(repo, manager === 'npm' ? 'npx' : manager, 'agentguard', ...args);
    expect(agentguard('verify')).toContain('Passed');
    succeeds(repo, 'node_modules/.bin/agentguard', 'record');
    agentguard('init');
    repo.git('add', '-A');
    expect(repo.run('git', ['commit', '-m', 'on main']).output).toContain('protected');
    repo.git('switch', '-c', 'work');
    repo.git('commit', '-m', 'on a branch');
    agentguard('uninstall');
  });
});

test('the library is typed, and loads by import and by require', () => {
  const repo = installed('npm', SPECS.tarball);
  const use = 'const { steps } = await plan();\nconst kinds: string[] = steps.map((step) => step.kind);\n';
  repo.write({
    'use.mts': `import { parity, plan, record, verify } from 'agentguard';\n${use}// @ts-expect-error\nawait verify({ force: 'yes' });\n`,
  });
  const types = ['--typeRoots', join(source, 'node_modules/@types'), '--types', 'node'];
  succeeds(
    repo,
    join(source, 'node_modules/.bin/tsc'),
    '--noEmit',
    '--strict',
    '--module',
    'nodenext',
    ...types,
    'use.mts',
  );
  const imported = "import { parity } from 'agentguard'; console.log((await parity()).ok)";
  expect(succeeds(repo, 'node', '--input-type=module', '-e', imported)).toBe('true\n');
  expect(succeeds(repo, 'node', '-p', "require('agentguard/schema.json').properties.steps.type")).toBe('object\n');
});
