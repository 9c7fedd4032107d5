import * as fs from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createRepo, type TestRepo, workflow } from './support/rig.ts';

/** A build, and a test of its output that passes only while `src/word.txt` says "good". */
function project() {
  const repo = createRepo({
    '.github/workflows/ci.yml': workflow('npm run build', 'npm test'),
    '.agents/agentguard.yml': 'docs: [docs]\n',
    '.gitignore': 'dist/\n',
    'package.json': { scripts: { build: 'node build.js', test: 'node test.js' } },
    'build.js': "require('fs').cpSync('src', 'dist', { recursive: true });\n",
    'test.js': "require('assert').match(require('fs').readFileSync('dist/word.txt', 'utf8'), /^good/);\n",
    'src/word.txt': 'good\n',
  });
  repo.write({ 'notes.md': 'uncommitted\n' });
  return repo;
}

const turn = (event: string, session = 's') => ({ input: JSON.stringify({ event, session }) });

function stateFiles(repo: TestRepo) {
  const names = fs.readdirSync(repo.path('.agentguard'), { recursive: true, encoding: 'utf8' });
  return names.map((name) => join(repo.dir, '.agentguard', name)).filter((path) => fs.lstatSync(path).isFile());
}

/** The same JSON with each value at `depth` replaced by one of another type. */
function misshapen(value: unknown, depth: number): unknown {
  if (depth === 0 || typeof value !== 'object' || value === null)
    return depth === 0 ? (Array.isArray(value) ? 7 : [null]) : value;
  if (Array.isArray(value)) return value.map((item) => misshapen(item, depth - 1));
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [key, key === 'version' ? item : misshapen(item, depth - 1)]),
  );
}

function reshaped(depth: number) {
  return (bytes: Buffer) =>
    bytes[0] === 0x7b && bytes.at(-1) === 0x7d ? JSON.stringify(misshapen(JSON.parse(bytes.toString()), depth)) : bytes;
}

test.each<[string, (bytes: Buffer) => Buffer | string]>([
  ['emptied', () => ''],
  ['cut short', (bytes) => bytes.subarray(0, bytes.length >> 1)],
  ['overwritten', (bytes) => Buffer.alloc(bytes.length, 0xa7)],
  ['with other data', reshaped(1)],
  ['with other fields', reshaped(2)],
  ['with other items', reshaped(3)],
])('state files that are %s give no crash and no false pass', (_, damage) => {
  const repo = project();
  repo.cli(['hook', 'portable'], turn('turn-start'));
  expect(repo.cli(['verify']).status).toBe(0);
  for (const path of stateFiles(repo)) {
    const damaged = damage(fs.readFileSync(path));
    fs.rmSync(path);
    fs.writeFileSync(path, damaged);
  }
  const again = repo.cli(['verify']);
  expect(again.status, again.output).toBe(0);
  repo.write({ 'src/word.txt': 'bad\n' });
  expect(repo.cli(['hook', 'portable'], turn('turn-end')).json()).not.toHaveProperty('error');
  expect([repo.cli(['record']).status, repo.cli(['verify']).status]).toEqual([1, 1]);
  expect(repo.git('status', '--porcelain')).toBe('M src/word.txt\n?? notes.md');
});

test('a run that is killed at any moment loses nothing and passes nothing falsely', async () => {
  const repo = project();
  const moments = fc.sample(fc.tuple(fc.integer({ min: 20, max: 700 }), fc.boolean()), { seed: 9, numRuns: 8 });
  for (const [round, [delay, isGood]] of moments.entries()) {
    const word = `${isGood ? 'good' : 'bad'} ${round}\n`;
    repo.write({ 'src/word.txt': word });
    const run = repo.startCli(['verify']);
    await sleep(delay);
    run.child.kill('SIGKILL');
    await run.ended;
    if (!isGood) expect(repo.cli(['record']).status).toBe(1);
    expect(repo.cli(['verify']).status).toBe(isGood ? 0 : 1);
    expect([repo.read('src/word.txt'), repo.read('notes.md')]).toEqual([word, 'uncommitted\n']);
  }
});

test('eight hooks and two verifies at once agree', async () => {
  const repo = project();
  const hooks = Array.from({ length: 8 }, (_, at) =>
    repo.startCli(['hook', 'portable'], turn('turn-start', `s${at % 4}`)),
  );
  const runs = [repo.startCli(['verify']), repo.startCli(['verify'])];
  const ended = await Promise.all([...hooks, ...runs].map((started) => started.ended));
  expect(ended.filter(({ status }) => status !== 0).map(({ output }) => output)).toEqual([]);
  expect(repo.cli(['record']).status).toBe(0);
});
