// A run judges a snapshot, in a room that outlives it.
import { randomBytes } from 'node:crypto';
import { chmodSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { A_IS_GOOD, expectExit, MODES, roomRepo, userState } from '../support/room.ts';

describe.each(MODES)('$name', (mode) => {
  test('a note that is saved during a push does not refuse it', async () => {
    const repo = roomRepo(mode, { checks: { test: 'pause();' }, files: { 'NOTES.md': 'one\n' } });
    const push = repo.startPrePush();
    await repo.paused('test');
    repo.write({ 'NOTES.md': 'two\n' });
    repo.resume();
    expectExit(await push.ended, 0);
  });

  test('an edit during verify that no step reads keeps the pass', async () => {
    const repo = roomRepo(mode, { checks: { test: `pause(); ${A_IS_GOOD}` } });
    const run = repo.startCli(['verify']);
    await repo.paused('test');
    repo.write({ 'NOTES.md': 'A note\n' });
    repo.resume();
    expectExit(await run.ended, 0);
    expectExit(repo.cli(['record']), 0);
  });

  test('an edit to an input during verify is owed, and the pass is for the content that ran', async () => {
    const repo = roomRepo(mode, { checks: { test: `pause(); ${A_IS_GOOD}` } });
    const run = repo.startCli(['verify']);
    await repo.paused('test');
    repo.write({ 'src/a.txt': 'bad\n' });
    repo.resume();
    expect(expectExit(await run.ended, 2).output).toContain('src/a.txt');
    expect(repo.cli(['record', '--json']).json().owed).toEqual(['test']);
    repo.write({ 'src/a.txt': 'good\n' });
    expect(repo.statuses()).toEqual({ test: 'reused' });
  });

  test('after a kill in mid-step, nothing is recorded and the next run starts clean', async () => {
    const repo = roomRepo(mode, {
      checks: {
        test: `${A_IS_GOOD} assert(!fs.existsSync('half.tmp'));
for (const path of ['half.tmp', 'src/a.txt']) fs.writeFileSync(path, 'half');
pause();`,
      },
    });
    const before = userState(repo);
    const run = repo.startCli(['verify']);
    await repo.paused('test');
    run.child.kill('SIGKILL');
    await run.ended;
    repo.resume();
    expect(repo.statuses()).toEqual({ test: 'passed' });
    expect(userState(repo)).toEqual(before);
  });

  test('a reused room follows deletions, modes, links, and a file that becomes a folder', () => {
    const repo = roomRepo(mode, {
      checks: {
        test: `const kind = (it) => it.isSymbolicLink() ? 'link' : it.isDirectory() ? 'folder' : it.mode & 0o100 ? 'program' : 'file';
console.log(fs.readdirSync('box').sort().map((name) => name + ':' + kind(fs.lstatSync('box/' + name))).join(' '));`,
      },
      files: { 'box/a': '', 'box/b': '', 'box/c': '', 'box/d': '', 'box/e/inner': '' },
    });
    expectExit(repo.verify(), 0);
    for (const name of ['a', 'c', 'd', 'e']) repo.remove(`box/${name}`);
    chmodSync(repo.path('box/b'), 0o755);
    symlinkSync('b', repo.path('box/c'));
    repo.write({ 'box/d/inner': '', 'box/e': '' });
    expectExit(repo.verify(), 0);
    expect(repo.log('test').trim()).toBe('b:program c:link d:folder e:file');
  });

  test('a room that an earlier repository left at the same path does no harm', () => {
    const repo = roomRepo(mode, { checks: { lint: A_IS_GOOD } });
    const commitSome = () => {
      repo.write({ 'staged.txt': randomBytes(4).toString('hex') });
      repo.git('add', 'staged.txt');
      repo.write({ 'src/a.txt': 'unfinished\n' });
      expectExit(repo.preCommit(), 0);
      repo.write({ 'src/a.txt': 'good\n' });
    };
    commitSome();
    for (const folder of ['.git', '.agentguard']) repo.remove(folder);
    repo.git('init', '-q', '-b', 'work', '--object-format=sha256');
    repo.commit('first');
    commitSome();
  });

  test('the versions of a large untracked file do not pile up', () => {
    const KIB = 2048;
    const repo = roomRepo(mode, { checks: { test: `read('src/a.txt');` } });
    for (const version of ['1', '2', '3', '4', '5']) {
      writeFileSync(repo.path('dump.sql'), randomBytes(KIB * 1024));
      repo.write({ 'src/a.txt': version });
      expectExit(repo.verify(), 0);
    }
    repo.remove('dump.sql');
    expectExit(repo.verify('--force'), 0);
    expect(Number.parseInt(repo.run('du', ['-sk', repo.base]).stdout, 10)).toBeLessThan(KIB * 3);
  });

  test('with the cache folder closed, there is still a room', () => {
    const repo = roomRepo(mode, { checks: { test: `assert(!fs.existsSync('.env'));` }, ignore: ['.env'] });
    // A file in its place closes it to root as well.
    for (const path of [repo.cache, join(repo.home, '.cache')]) writeFileSync(path, '');
    repo.write({ '.env': 'KEY=1\n' });
    expectExit(repo.verify(), 0);
  });
});
