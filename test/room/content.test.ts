// The room holds what CI would check out, and no more.
import { describe, expect, test } from 'vitest';
import { A_IS_GOOD, expectExit, expectNoHarm, MODES, roomRepo } from '../support/room.ts';

const COPYING_BUILD = `fs.cpSync('src', 'dist', { recursive: true });`;

describe.each(MODES)('$name', (mode) => {
  test('verify judges the working tree, pre-commit the index, and pre-push the commit', () => {
    const repo = roomRepo(mode, { checks: { lint: `console.log('saw', read('src/a.txt')); process.exit(1);` } });
    repo.write({ 'src/a.txt': 'committed' });
    repo.commit();
    repo.write({ 'src/a.txt': 'staged' });
    repo.git('add', '-A');
    repo.write({ 'src/a.txt': 'unstaged' });
    expect(expectNoHarm(repo, repo.verify).output).toContain('saw unstaged');
    expect(expectNoHarm(repo, repo.preCommit).output).toContain('saw staged');
    expect(expectNoHarm(repo, repo.prePush).output).toContain('saw committed');
  });

  test('a scoped run is in the room too', () => {
    const repo = roomRepo(mode, { checks: { test: `assert(!fs.existsSync('.env'));` }, ignore: ['.env'] });
    repo.write({ '.env': 'KEY=1\n', 'src/a.js': '' });
    expect(repo.statuses('--changed')).toEqual({ test: 'passed' });
  });

  test('the room has the history, the refs and the remote URLs', () => {
    const repo = roomRepo(mode, {
      checks: {
        test: `const git = (words) => require('child_process').execSync('git ' + words).toString().trim();
assert.equal(git('log -1 --format=%s origin/main'), 'first');
assert.equal(git('log -1 --format=%s v1.0.0'), 'work');
assert.equal(git('remote get-url origin'), BASE + '/origin.git');`,
      },
    });
    repo.git('tag', 'v1.0.0');
    expect(repo.statuses()).toEqual({ test: 'passed' });
  });

  test("the user's core.autocrlf does not change the bytes that are checked", () => {
    const repo = roomRepo(mode, {
      checks: { lint: `assert.equal(fs.readFileSync('src/a.txt', 'utf8'), 'staged\\n');` },
    });
    repo.git('config', '--global', 'core.autocrlf', 'true');
    repo.write({ 'src/a.txt': 'staged\n' });
    repo.git('add', '-A');
    repo.write({ 'src/b.txt': 'unfinished\n' });
    expectExit(repo.preCommit(), 0);
  });

  test("grep -r does not find its pattern in agentguard's own files", () => {
    const search = 'grep -rn "DO NOT MERGE" . --exclude-dir=.git --exclude-dir=.github';
    const repo = roomRepo(mode, { steps: [`if ${search}; then exit 1; fi`] });
    repo.write({ 'a.js': '// DO NOT MERGE\n' });
    expectExit(repo.verify(), 1);
    repo.remove('a.js');
    expectExit(repo.verify(), 0);
  });

  test('a variable that only the ignored .env has does not let a push pass', () => {
    const repo = roomRepo(mode, {
      checks: { test: 'try { process.loadEnvFile(); } catch {} assert(process.env.API_KEY);' },
      ignore: ['.env'],
    });
    repo.write({ '.env': 'API_KEY=1\n' });
    expectExit(repo.prePush(), 1);
  });

  test('a source file that .gitignore swallows fails, and both mends are named', () => {
    const repo = roomRepo(mode, { checks: { test: `require('../src/lib/util.js');` }, ignore: ['lib/'] });
    repo.write({ 'src/lib/util.js': '' });
    for (const { output } of [expectExit(repo.verify(), 1), expectExit(repo.prePush(), 1)]) {
      expect(output).toMatch(/git add -f .*src\/lib/);
      expect(output).toMatch(/\bkeep\b/);
    }
    repo.git('add', '-f', 'src/lib/util.js');
    expectExit(repo.verify(), 0);
  });

  test('a failure that no ignored file explains names no mend', () => {
    const repo = roomRepo(mode, { checks: { test: A_IS_GOOD }, ignore: ['.env'] });
    repo.write({ '.env': 'KEY=1\n', 'src/a.txt': 'bad\n' });
    expect(expectExit(repo.verify(), 1).output).not.toContain('git add -f');
  });

  test('keep brings in copies of the ignored files that it names, and follows their edits', () => {
    const repo = roomRepo(mode, {
      checks: {
        test: `assert.deepEqual(fs.readdirSync('fixtures'), ['large']);
assert.equal(read('fixtures/large/a.bin'), 'good');
fs.appendFileSync('fixtures/large/scratch.bin', 'more');`,
      },
      ignore: ['fixtures/'],
      config: { keep: ['fixtures/large/**'] },
    });
    repo.write({ 'fixtures/large/a.bin': 'good', 'fixtures/large/scratch.bin': '', 'fixtures/other.bin': '' });
    expectExit(expectNoHarm(repo, repo.verify), 0);
    repo.write({ 'fixtures/large/a.bin': 'bad' });
    expectExit(repo.verify(), 1);
  });

  test('output that the build no longer makes is gone, whoever made it', () => {
    const repo = roomRepo(mode, { checks: { build: COPYING_BUILD, test: `read('dist/a.txt');` }, ignore: ['dist'] });
    repo.write({ 'dist/a.txt': 'good\n' });
    expectExit(repo.verify(), 0);
    repo.git('mv', 'src/a.txt', 'src/b.txt');
    repo.commit('rename');
    expectExit(repo.prePush(), 1);
    expectExit(repo.verify(), 1);
  });

  test('tests do not pass on the old output of a build that is undecided', () => {
    const repo = roomRepo(mode, {
      steps: ['npm run build', 'npm test'],
      checks: { test: `assert.equal(read('dist/a.txt'), 'good');` },
      manifest: { scripts: { build: 'mybundler' } },
      ignore: ['dist'],
    });
    repo.addProgram('mybundler', 'mkdir -p dist; cp src/* dist');
    repo.write({ 'dist/a.txt': 'good\n' });
    repo.verify();
    repo.write({ 'src/a.txt': 'bad\n' });
    const { steps = [], complete, ok } = repo.verify('--json').json();
    expect(steps.find(({ id }) => id === 'test')?.status ?? 'not checked').not.toMatch(/passed|reused/);
    expect(Boolean(ok && complete)).toBe(false);
  });

  test('the cache of eslint --cache cannot hide a failure', () => {
    const repo = roomRepo(mode, {
      steps: ['npm run lint'],
      manifest: { scripts: { lint: 'eslint --cache src' } },
      ignore: ['.eslintcache'],
      files: {
        'src/a.js': 'let a;\n',
        // As with type-aware rules, the verdict on a file depends on another file, which the cache does not know.
        'eslint.config.cjs': `const isBad = () => require('fs').readFileSync('src/a.txt', 'utf8').includes('bad');
const create = (context) => ({ Program: (node) => isBad() && context.report({ node, message: 'bad' }) });
module.exports = [{ plugins: { own: { rules: { other: { create } } } }, rules: { 'own/other': 'error' } }];`,
      },
    });
    repo.installTools('eslint');
    expectExit(repo.run('node_modules/.bin/eslint', ['--cache', 'src']), 0);
    expectExit(repo.verify(), 0);
    repo.write({ 'src/a.txt': 'bad\n' });
    expectExit(repo.verify(), 1);
  });

  test.each(['node_modules/.cache/tool', '.turbo/cache', '.wireit'])('the room starts without %s', (folder) => {
    const repo = roomRepo(mode, {
      checks: {
        test: `assert(!fs.existsSync('${folder}/hit'));
fs.mkdirSync('${folder}', { recursive: true });
fs.writeFileSync('${folder}/hit', '');`,
      },
      ignore: ['.turbo', '.wireit'],
    });
    repo.write({ [`${folder}/hit`]: '' });
    expect(repo.statuses()).toEqual({ test: 'passed' });
    expect(repo.statuses('--force')).toEqual({ test: 'passed' });
  });
});
