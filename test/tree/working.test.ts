import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import fc from 'fast-check';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { openRepo } from '../../src/system/repo.ts';
import { ignoredPaths } from '../../src/tree/ignored.ts';
import { loadTree, saveTree } from '../../src/tree/saved.ts';
import { commitTree, indexTree } from '../../src/tree/stored.ts';
import { changedPaths } from '../../src/tree/tree.ts';
import { workingTree } from '../../src/tree/working.ts';
import { createRepo, type TestRepo } from '../support/rig.ts';

const scan = (repo: TestRepo) => workingTree(openRepo(repo.dir));
const head = async (repo: TestRepo) => commitTree(openRepo(repo.dir), 'HEAD', await scan(repo));

async function changesOf(repo: TestRepo, edit: () => void) {
  const before = await scan(repo);
  edit();
  return changedPaths(before, await scan(repo));
}

afterEach(() => void vi.restoreAllMocks());

describe('edits that the user’s index hides', () => {
  test.each(['--assume-unchanged', '--skip-worktree'])('under %s', async (flag) => {
    const repo = createRepo({ 'a.js': 'one' });
    repo.git('update-index', flag, 'a.js');
    expect(await changesOf(repo, () => repo.write({ 'a.js': 'two' }))).toEqual(['a.js']);
  });

  test('a same-size edit with its mtime restored', async () => {
    const repo = createRepo({ 'a.js': 'one' });
    repo.git('config', 'core.trustctime', 'false');
    const write = (text: string) => {
      repo.write({ 'a.js': text });
      fs.utimesSync(repo.path('a.js'), 1e9, 1e9);
    };
    write('one');
    expect(await changesOf(repo, () => write('two'))).toEqual(['a.js']);
  });

  test('the executable bit under core.fileMode=false, on a settled file', async () => {
    const repo = createRepo({ 'a.sh': 'one' });
    repo.git('config', 'core.fileMode', 'false');
    vi.spyOn(Date, 'now').mockReturnValue(Date.now() + 60_000);
    expect(await changesOf(repo, () => fs.chmodSync(repo.path('a.sh'), 0o755))).toEqual(['a.sh']);
  });

  test('line ends under autocrlf, and text that a clean filter drops', async () => {
    const repo = createRepo({ 'a.js': 'one\n', 'b.txt': 'kept\n', '.gitattributes': 'b.txt filter=drop\n' });
    repo.git('config', 'core.autocrlf', 'true');
    repo.git('config', 'filter.drop.clean', 'grep -v dropped');
    const changed = await changesOf(repo, () => repo.write({ 'a.js': 'one\r\n', 'b.txt': 'kept\ndropped\n' }));
    expect(changed).toEqual(['a.js', 'b.txt']);
    expect(changedPaths(await head(repo), await scan(repo))).toEqual(['b.txt']);
  });

  test('a second edit in a dirty submodule', async () => {
    const inner = createRepo({ 'lib.js': 'one' });
    const repo = createRepo();
    repo.git('-c', 'protocol.file.allow=always', 'submodule', 'add', '-q', inner.dir, 'sub');
    repo.commit();
    expect((await head(repo)).id).toBe((await scan(repo)).id);
    repo.write({ 'sub/lib.js': 'two' });
    expect(await changesOf(repo, () => repo.write({ 'sub/lib.js': 'three' }))).toEqual(['sub']);
    repo.git('submodule', 'deinit', '-f', 'sub');
    expect((await head(repo)).id).toBe((await scan(repo)).id);
  });

  test('an edit in a nested repository', async () => {
    const repo = createRepo();
    repo.git('init', '-q', 'inner');
    repo.write({ 'inner/a.js': 'one' });
    expect(await changesOf(repo, () => repo.write({ 'inner/a.js': 'two' }))).toEqual(['inner']);
  });
});

describe('odd files', () => {
  test('a FIFO in a tracked file’s place reads as a deletion', async () => {
    const repo = createRepo({ pipe: 'text' });
    const changed = await changesOf(repo, () => {
      repo.remove('pipe');
      execFileSync('mkfifo', [repo.path('pipe')]);
    });
    expect(changed).toEqual(['pipe']);
  });

  test.runIf(process.platform === 'linux')('names that are not UTF-8 stay apart', async () => {
    const repo = createRepo();
    const name = (byte: number) => Buffer.concat([Buffer.from(`${repo.dir}/f`), Buffer.from([byte])]);
    for (const byte of [0xe8, 0xe9]) fs.writeFileSync(name(byte), 'one');
    repo.commit();
    expect((await head(repo)).id).toBe((await scan(repo)).id);
    const [changed, ...others] = await changesOf(repo, () => fs.writeFileSync(name(0xe9), 'two'));
    expect([(await scan(repo)).read(changed as string), others]).toEqual(['two', []]);
  });

  test('a sparse checkout equals its commit and a full one', async () => {
    const repo = createRepo({ 'in/a.js': '1', 'out/b.js': '2' });
    expect(await changesOf(repo, () => repo.git('sparse-checkout', 'set', 'in'))).toEqual([]);
    expect((await head(repo)).id).toBe((await scan(repo)).id);
  });

  test('CRLF is a difference where Git does not convert it', async () => {
    const repo = createRepo({ 'a.js': 'one\n' });
    repo.write({ 'a.js': 'one\r\n' });
    expect(changedPaths(await head(repo), await scan(repo))).toEqual(['a.js']);
  });

  test('a file that is only intended for adding is not staged', async () => {
    const repo = createRepo();
    repo.write({ 'a.js': 'one' });
    repo.git('add', '-N', 'a.js');
    expect([...indexTree(openRepo(repo.dir), await scan(repo)).files.keys()]).toEqual([]);
  });

  test('a SHA-256 repository', async () => {
    const repo = createRepo({ 'a.js': 'one' }, { commit: false });
    repo.remove('.git');
    repo.git('init', '-q', '--object-format=sha256');
    repo.commit();
    expect((await head(repo)).id).toBe((await scan(repo)).id);
    expect(await changesOf(repo, () => repo.write({ 'a.js': 'two' }))).toEqual(['a.js']);
  });
});

test('a settled tree is swept without rewriting the cache', async () => {
  const repo = createRepo({ 'a.js': 'one', 'é/b.js': 'two' });
  vi.spyOn(Date, 'now').mockReturnValue(Date.now() + 60_000);
  const first = await scan(repo);
  const cache = repo.path('.agentguard/cache/files');
  expect(repo.run('git', ['diff-files'], { env: { GIT_INDEX_FILE: cache } })).toMatchObject({ status: 0, stdout: '' });
  const { ino } = fs.statSync(cache);
  expect([...(await scan(repo)).files]).toEqual([...first.files]);
  expect(fs.statSync(cache).ino).toBe(ino);
});

test('it takes no Git lock and adds no Git object', async () => {
  const repo = createRepo({ 'a.js': 'one' });
  repo.write({ 'a.js': 'two', 'new.js': 'three', '.git/index.lock': '' });
  const objects = repo.git('count-objects');
  const tree = await scan(repo);
  saveTree(openRepo(repo.dir), tree);
  repo.write({ 'a.js': 'later' });
  expect(loadTree(openRepo(repo.dir), tree.id)?.read('a.js')).toBe('two');
  expect(repo.git('count-objects')).toBe(objects);
});

test('ignored paths are told from tracked ones', () => {
  const repo = createRepo({ '.gitignore': 'dist/\n*.log\n!keep.log\n' });
  const asked = ['dist/', 'a.log', 'keep.log', 'src/', '../x.log', ':(x).log'];
  expect([...ignoredPaths(openRepo(repo.dir), asked)]).toEqual(['dist/', 'a.log', ':(x).log']);
});

test('after any edits, staging and damage to the cache, a scan equals what Git would commit', async () => {
  const path = fc.constantFrom('a', 'b c', 'd/e', 'd/é', '-f');
  const action = fc.oneof(
    fc.record({ write: path, text: fc.constantFrom('1', '2', '') }),
    fc.record({ remove: path }),
    fc.constantFrom('add', 'damage'),
  );
  const repo = createRepo();
  const property = fc.asyncProperty(fc.array(action, { maxLength: 5 }), async (actions) => {
    for (const step of actions) {
      if (step === 'add') repo.git('add', '-A');
      else if (step === 'damage') repo.write({ '.agentguard/cache/files': 'DIRC damaged' });
      else if ('write' in step) repo.write({ [step.write]: step.text });
      else fs.rmSync(repo.path(step.remove), { force: true });
      await scan(repo);
    }
    const { id } = await scan(repo);
    repo.commit();
    expect((await head(repo)).id).toBe(id);
  });
  await fc.assert(property, { seed: 2, numRuns: 20 });
});
