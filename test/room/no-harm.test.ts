import { describe, expect, test } from 'vitest';
import { expectExit, expectNoHarm, MODES, roomRepo } from '../support/room.ts';

describe.each(MODES)('$name', (mode) => {
  test.each([
    ['Node', 'node setup.cjs'],
    ['Python', 'python3 setup_env.py'],
  ])("a pretest script in %s replaces the room's .env, not the user's", (_, pretest) => {
    const repo = roomRepo(mode, {
      checks: { test: `assert.equal(read('.env'), 'KEY=example');` },
      manifest: { scripts: { pretest } },
      ignore: ['.env'],
      files: {
        '.env.example': 'KEY=example\n',
        'setup.cjs': `const { join } = require('path');
require('fs').copyFileSync(join(__dirname, '.env.example'), join(__dirname, '.env'));`,
        'setup_env.py': `import shutil\nshutil.copy('.env.example', '.env')\n`,
      },
    });
    repo.write({ '.env': 'KEY=mine\n' });
    expect(expectNoHarm(repo, repo.statuses)).toMatchObject({ test: 'passed' });
  });

  test("CI's preparation runs, and spares the ignored files that it names", () => {
    const repo = roomRepo(mode, {
      steps: [
        'echo ci > key.json',
        'cp ci.yml config/app.yml',
        'rm -rf data && mkdir data',
        'rm -f prisma/*.db*',
        'npm test',
      ],
      checks: {
        test: `assert.deepEqual([read('key.json'), read('config/app.yml'), fs.readdirSync('data')], ['ci', 'ci', []]);`,
      },
      ignore: ['key.json', 'config/app.yml', '/data', '*.db'],
      files: { 'ci.yml': 'ci\n', 'config/README.md': '', 'prisma/schema.prisma': '' },
    });
    repo.write({ 'key.json': 'mine', 'config/app.yml': 'mine', 'data/dev.sqlite': 'mine', 'prisma/dev.db': 'mine' });
    expect(expectNoHarm(repo, repo.statuses)).toMatchObject({ test: 'passed' });
  });

  test("tests empty the database that CI's .env names, not the developer's", () => {
    const repo = roomRepo(mode, {
      steps: ['cp .env.ci .env', 'npm test'],
      checks: { test: `process.loadEnvFile(); fs.writeFileSync(process.env.DB, ''); console.log(process.env.DB);` },
      ignore: ['.env', '*.db'],
      files: { '.env.ci': 'DB=ci.db\n' },
    });
    repo.write({ '.env': `DB=${repo.path('dev.db')}\n`, 'dev.db': 'three rows\n' });
    expectExit(expectNoHarm(repo, repo.verify), 0);
    expect(repo.log('test')).toContain('ci.db');
  });

  test('sed -i and git config take effect in the room only', () => {
    const repo = roomRepo(mode, {
      steps: [
        'sed -i.bak s/good/edited/ src/a.txt',
        'git config core.abbrev 12',
        'git config --global user.name Robot',
        'npm test',
      ],
      checks: {
        test: `const setting = (key) => require('child_process').execFileSync('git', ['config', key]).toString().trim();
assert.deepEqual([read('src/a.txt'), setting('core.abbrev'), setting('user.name')], ['edited', '12', 'Robot']);`,
      },
    });
    expect(expectNoHarm(repo, repo.statuses)).toMatchObject({ test: 'passed' });
  });

  test("a step's writes to HOME do not reach the user's", () => {
    const repo = roomRepo(mode, {
      checks: {
        test: `const home = require('os').homedir();
for (const name of ['.toolrc', 'new.txt']) fs.writeFileSync(home + '/' + name, 'from the step');`,
      },
    });
    repo.writeOutside({ 'home/.toolrc': 'mine\n' });
    expect(expectNoHarm(repo, repo.statuses)).toEqual({ test: 'passed' });
  });

  test("a write in place to an installed package does not reach the user's", () => {
    const repo = roomRepo(mode, {
      checks: { test: `fs.appendFileSync(require.resolve('dep'), '// patched');` },
    });
    repo.write({ 'node_modules/dep/index.js': '' });
    expect(expectNoHarm(repo, repo.statuses)).toEqual({ test: 'passed' });
  });

  test('installs, publishing, pushes and sudo never run', () => {
    const steps = ['pnpm install', 'pnpm publish', 'git push origin HEAD:refs/heads/pushed', 'sudo true'];
    const repo = roomRepo(mode, {
      steps: ['npm test', ...steps.map((run, index) => ({ id: `unsafe-${index}`, run }))],
      checks: { test: '' },
    });
    for (const name of ['pnpm', 'sudo']) repo.addProgram(name, 'exit 1');
    expect(repo.statuses()).toEqual({ test: 'passed' });
    expect(repo.git('ls-remote', 'origin')).not.toContain('pushed');
  });
});
