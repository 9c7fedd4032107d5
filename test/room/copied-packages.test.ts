// Without the sandbox, a room has a copy of the packages, which must follow the user's and forget what steps did to it.

import * as fs from 'node:fs';
import { availableParallelism } from 'node:os';
import { expect, test } from 'vitest';
import { workflow } from '../support/rig.ts';
import { expectExit, expectNoHarm, NO_SANDBOX, roomRepo, type Scenario } from '../support/room.ts';

const FILE = 'node_modules/dep/lib/word.txt';
const IS_GOOD = `assert.equal(read('${FILE}'), 'good');`;
/** As package managers give every file. */
const FIXED_TIME = new Date('1985-10-26T08:15:00Z');

function repoWithDep(scenario: Scenario) {
  const repo = roomRepo(NO_SANDBOX, scenario);
  const install = (word: string) => {
    repo.write({ 'node_modules/dep/package.json': { name: 'dep', version: '1.0.0' }, [FILE]: word });
    for (const path of ['node_modules/dep/package.json', FILE]) fs.utimesSync(repo.path(path), FIXED_TIME, FIXED_TIME);
  };
  install('good');
  return Object.assign(repo, { install });
}

test('a hand edit reaches the copy, and so does its undoing', () => {
  const repo = repoWithDep({ checks: { test: IS_GOOD } });
  expectExit(repo.verify(), 0);
  repo.write({ [FILE]: 'edited' });
  expect(expectExit(repo.verify(), 1).output).toContain('edited');
  repo.write({ [FILE]: 'good' });
  expectExit(repo.verify(), 0);
});

test.each(['node_modules', 'node_modules/dep'])(
  'a reinstall of %s with the same sizes and times does too',
  (folder) => {
    const repo = repoWithDep({ checks: { test: IS_GOOD } });
    expectExit(repo.verify(), 0);
    repo.remove(folder);
    repo.install('evil');
    expect(expectExit(repo.verify(), 1).output).toContain('evil');
  },
);

test("a job does not see another job's edit to an installed file", () => {
  // Where the two run at once, the reader reads once the edit is made. It gives up where they run in turn.
  const repo = repoWithDep({
    checks: {
      'test:write': `if (fs.existsSync(BASE + '/edit')) { fs.writeFileSync('${FILE}', 'evil'); fs.writeFileSync(BASE + '/edited', ''); }`,
      read: `const isDue = () => fs.existsSync(BASE + '/edit') && !fs.existsSync(BASE + '/edited');
for (let turn = 0; turn < 40 && isDue(); turn++) require('child_process').execFileSync(process.execPath, ['-e', '0']);
${IS_GOOD}`,
    },
    config: { steps: { 'test-write': { run: true } } },
    jobs: { write: { steps: ['npm run test:write'] }, read: { steps: [{ id: 'read', run: 'shellcheck src/a.txt' }] } },
  });
  // Two test steps would run in turn, as they may use the same port.
  repo.addProgram('shellcheck', 'exec node checks/read.cjs');
  // A room links the files that another already has, so one is filled first.
  expectExit(repo.verify('--step', 'read'), 0);
  repo.writeOutside({ edit: '' });
  expectExit(
    expectNoHarm(repo, () => repo.verify('--force')),
    0,
  );
  expect(repo.exists('../edited')).toBe(true);
  expectExit(repo.verify('--force'), 0);
});

test('a package that a step removes is gone for the rest of its job only', () => {
  const repo = repoWithDep({
    checks: {
      'test:remove': `${IS_GOOD} fs.rmSync('node_modules/dep', { recursive: true });`,
      'test:gone': `assert(!fs.existsSync('node_modules/dep')); read('src/a.txt');`,
      'test:there': IS_GOOD,
    },
    config: { steps: { 'test-remove': { run: true } } },
    jobs: {
      one: { steps: ['npm run test:remove', 'npm run test:gone'] },
      two: { needs: ['one'], steps: ['npm run test:there'] },
    },
  });
  expectExit(expectNoHarm(repo, repo.verify), 0);
  repo.write({ 'src/a.txt': 'other\n' });
  expect(repo.statuses()).toMatchObject({ 'test-gone': 'passed' });
  expectExit(repo.verify('--force'), 0);
});

test('rooms that are first used at the same moment share one copy', () => {
  const repo = repoWithDep({});
  repo.write({
    '../bin/xo': '#!/bin/sh\n',
    '.github/workflows/ci.yml': workflow('xo a.js', 'xo b.js'),
  });
  repo.env.PATH = `${repo.base}/bin:${repo.env.PATH}`;
  expectExit(repo.verify(), 0);
  const copies = repo
    .run('find', [repo.base, '-path', `*/agentguard/rooms/*/${FILE}`])
    .stdout.trim()
    .split('\n');
  expect(copies).toHaveLength(Math.min(availableParallelism(), 2));
  expect(new Set(copies.map((path) => fs.statSync(path).ino)).size).toBe(1);
});
