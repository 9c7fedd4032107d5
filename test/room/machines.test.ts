// What differs between developers' machines must not reach a verdict.

import * as fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { scratchFolder } from '../support/rig.ts';
import { A_IS_GOOD, expectExit, expectNoHarm, MODES, roomRepo } from '../support/room.ts';

describe.each(MODES)('$name', (mode) => {
  test("a test's writes to tools and their settings in HOME stay in the room", () => {
    const repo = roomRepo(mode, {
      checks: {
        test: `const at = (path) => require('os').homedir() + '/' + path;
          assert.equal(read(at('.nvm/alias/default')), '20');
          for (const path of ['.nvm/alias/default', '.local/bin/tool', '.m2/repository/a.jar']) {
            fs.mkdirSync(require('path').dirname(at(path)), { recursive: true });
            fs.writeFileSync(at(path), 'from the test');
          }`,
      },
    });
    repo.writeOutside({
      'home/.nvm/alias/default': '20',
      'home/.local/bin/tool': '#!/bin/sh',
      'home/.m2/repository/a.jar': 'jar',
    });
    expectExit(expectNoHarm(repo, repo.verify), 0);
  });

  test("CI's own program in ~/.local/bin is used, and not the user's", () => {
    const repo = roomRepo(mode, {
      checks: { test: `assert.equal(read(process.env.HOME + '/.local/bin/tool'), 'good');` },
      steps: ['mkdir -p ~/.local/bin && cp src/a.txt ~/.local/bin/tool', 'npm test'],
    });
    repo.writeOutside({ 'home/.local/bin/tool': 'mine' });
    expectExit(expectNoHarm(repo, repo.verify), 0);
  });

  test.each(['node_modules', 'home/node_modules'])('a stray package in %s is not found', (folder) => {
    const repo = roomRepo(mode, { checks: { test: `require('stray');` } });
    delete repo.env.XDG_CACHE_HOME;
    // Beside the repository it is above every folder of the test, so the rooms must lie elsewhere.
    if (folder === 'node_modules') repo.env.XDG_CACHE_HOME = scratchFolder();
    repo.writeOutside({ [`${folder}/stray/index.js`]: '' });
    expect(expectExit(repo.verify(), 1).output).toContain("Cannot find module 'stray'");
  });

  test('a step can remove a package that has an install of its own', () => {
    const repo = roomRepo(mode, {
      checks: { test: `read('src/a.txt'); assert.ok(!fs.existsSync('web'));` },
      steps: ['rm -rf web', 'npm test'],
      files: { 'web/package.json': {}, 'web/node_modules/dep/index.js': '' },
    });
    expectExit(expectNoHarm(repo, repo.verify), 0);
    repo.write({ 'src/a.txt': 'other' });
    expectExit(repo.verify(), 0);
  });

  test('a file outside a sparse checkout is checked', () => {
    const repo = roomRepo(mode, { checks: { test: A_IS_GOOD }, files: { 'src/a.txt': 'bad' } });
    repo.git('sparse-checkout', 'set', 'checks');
    expect(expectExit(repo.verify(), 1).output).toContain('bad');
  });

  test('with core.fileMode off, a file has the mode that Git would commit', () => {
    const repo = roomRepo(mode, { checks: { test: `assert.ok(fs.statSync('src/a.txt').mode & 0o100);` } });
    repo.git('config', 'core.fileMode', 'false');
    fs.chmodSync(repo.path('src/a.txt'), 0o755);
    expectExit(repo.verify(), 1);
  });

  test('an editable install in an environment outside the project imports from the room', () => {
    const repo = roomRepo(mode, {
      steps: ['python3 -m unittest'],
      ignore: ['local.py'],
      files: {
        'pyproject.toml': '',
        'test_a.py': 'import unittest, local\nclass A(unittest.TestCase):\n  def test(self): pass\n',
      },
    });
    repo.run('python3', ['-m', 'venv', '--without-pip', '../env']);
    const [version] = fs.readdirSync(repo.path('../env/lib'));
    repo.write({ 'src/local.py': '', [`../env/lib/${version}/site-packages/project.pth`]: repo.path('src') });
    repo.env.PATH = `${repo.path('../env/bin')}:${repo.env.PATH}`;
    expect(expectExit(repo.verify(), 1).output).toContain("No module named 'local'");
    repo.git('add', '-f', 'src/local.py');
    expectExit(repo.verify(), 0);
  });

  test("reused output keeps its folders' modes and the order of its times", () => {
    const repo = roomRepo(mode, {
      ignore: ['dist'],
      checks: {
        build: `fs.mkdirSync('dist', { mode: 0o700 });
          for (const [name, time] of [['z', 1], ['a', 2]]) {
            fs.writeFileSync('dist/' + name, '');
            fs.utimesSync('dist/' + name, time, time);
          }`,
        test: `read('src/a.txt');
          assert.equal(fs.statSync('dist').mode & 0o777, 0o700);
          assert.ok(fs.statSync('dist/a').mtimeMs > fs.statSync('dist/z').mtimeMs);`,
      },
    });
    expectExit(repo.verify(), 0);
    repo.write({ 'src/a.txt': 'other' });
    expect(repo.statuses()).toEqual({ build: 'reused', test: 'passed' });
  });

  test("Plug'n'Play's virtual paths still lead to the global cache", () => {
    const repo = roomRepo(mode, {
      ignore: ['.pnp.cjs'],
      checks: {
        test: `const [, levels, rest] = /__virtual__\\/\\w+\\/(\\d+)\\/([^"]*)/.exec(read('.pnp.cjs'));
          assert.equal(read('../'.repeat(levels - 1) + rest + 'index.js'), 'cached');`,
      },
    });
    repo.write({
      '.pnp.cjs': '/* "packageLocation": "./.yarn/__virtual__/dep/2/home/cache/dep/" */',
      '../home/cache/dep/index.js': 'cached',
    });
    expectExit(repo.verify(), 0);
  });
});
