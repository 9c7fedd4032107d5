import { describe, expect, test } from 'vitest';
import { CLI } from '../support/rig.ts';
import { A_IS_GOOD, expectExit, expectNoHarm, MODES, roomRepo } from '../support/room.ts';

const BUILD = `fs.cpSync('src', 'dist', { recursive: true });`;

describe.each(MODES)('$name', (mode) => {
  test("paths in the output and the log lead to the user's files", () => {
    const repo = roomRepo(mode, { checks: { test: `throw new Error('in ' + require('path').resolve('src/a.txt'));` } });
    for (const run of [repo.verify, repo.prePush]) {
      for (const text of [expectExit(run(), 1).output, repo.log('test')]) {
        expect(text).toContain(`in ${repo.path('src/a.txt')}`);
        expect(text).not.toContain(repo.cache);
      }
    }
  });

  test("the rerun command judges the user's files as they are now", () => {
    const repo = roomRepo(mode, { checks: { test: A_IS_GOOD } });
    repo.addProgram('agentguard', `exec '${process.execPath}' '${CLI}' "$@"`);
    repo.write({ 'src/a.txt': 'bad\n' });
    const [{ rerun }] = repo.verify('--json').json().steps;
    expect(rerun).not.toContain(repo.cache);
    expectExit(repo.run('sh', ['-c', rerun]), 1);
    repo.write({ 'src/a.txt': 'good\n' });
    expectExit(repo.run('sh', ['-c', rerun]), 0);
  });

  test('verify --step runs one step, with the earlier ones that it needs', () => {
    const repo = roomRepo(mode, {
      checks: { build: BUILD, test: `read('dist/a.txt');`, lint: 'process.exit(1);' },
      ignore: ['dist'],
    });
    expectExit(repo.verify('--step', 'test'), 0);
    expect(repo.cli(['record', '--json']).json().owed).toEqual(['lint']);
    expectExit(repo.verify('--step', 'lint'), 1);
  });

  test.each(['verify --step', 'shell'])('%s refuses an id that no step has', (command) => {
    const repo = roomRepo(mode, { checks: { test: '' } });
    expect(expectExit(repo.cli([...command.split(' '), 'tset']), 2).output).toContain('tset');
  });

  test("shell has the step's folder, variables and earlier output, and changes nothing of the user's", () => {
    const repo = roomRepo(mode, {
      checks: { build: BUILD },
      steps: [
        'npm run build',
        { id: 'unit', run: 'node --test', 'working-directory': 'app', env: { FLAVOUR: 'mint' } },
      ],
      files: { 'app/a.test.js': 'process.exit(1);\n' },
      ignore: ['dist'],
    });
    expectExit(repo.verify(), 1);
    const input = 'echo "${PWD##*/} $FLAVOUR $CI $(cat ../dist/a.txt)"\nrm a.test.js\nexit 7\n';
    const result = expectNoHarm(repo, () => repo.cli(['shell', 'unit'], { input }));
    expect(expectExit(result, 7).stdout).toContain('app mint true good');
    expectExit(repo.verify(), 1);
  });
});
