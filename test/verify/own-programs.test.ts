import { expect, test } from 'vitest';
import { createRepo, workflow } from '../support/rig.ts';

function verifyWith(code: string) {
  const repo = createRepo({
    '.github/workflows/ci.yml': workflow('npm test'),
    'package.json': { scripts: { test: 'node scripts/test.js' } },
    'scripts/test.js': `const fs = require('fs');\nconst { execSync } = require('child_process');\n${code}\n`,
    'src/a.js': 'committed',
    'src/empty.js': '',
  });
  repo.write({ 'src/a.js': 'my work' });
  return { repo, result: repo.cli(['verify', '--json']).json() };
}

test('a test that overwrites a source file passes, and the work is untouched', () => {
  const { repo, result } = verifyWith("fs.writeFileSync('src/a.js', 'other');");
  expect([result.ok, result.recorded, repo.read('src/a.js')]).toEqual([true, true, 'my work']);
});

test('a test that changes a source file and puts it back has a pass for that content only', () => {
  const { repo, result } = verifyWith(
    "fs.writeFileSync('src/a.js', 'other');\nfs.writeFileSync('src/a.js', 'my work');",
  );
  expect([result.ok, result.recorded, repo.cli(['record']).status]).toEqual([true, true, 0]);
  repo.write({ 'src/a.js': 'more work' });
  expect(repo.cli(['record']).status).toBe(1);
});

test.each([
  [
    'a temporary repository',
    "const cwd = fs.mkdtempSync(require('os').tmpdir() + '/x');\nexecSync('git init', { cwd });",
  ],
  ['its checkout', "const cwd = '.';"],
])('a test may commit in %s, and ours gets no commit', (_, setUp) => {
  // As on CI, Git knows no author.
  const commit = "execSync('git -c user.name=A -c user.email=a@example.com commit --allow-empty -m x', { cwd });";
  const { repo, result } = verifyWith(`${setUp}\n${commit}`);
  expect([result.ok, repo.git('log', '--all', '--format=%s')]).toEqual([true, 'first']);
});

test('a test may start Node in a folder whose package.json is broken', () => {
  const { result } = verifyWith(`
    const cwd = fs.mkdtempSync(require('os').tmpdir() + '/x');
    fs.writeFileSync(cwd + '/package.json', '{ broken');
    execSync('node ' + require.resolve('../src/empty.js'), { cwd });`);
  expect(result.ok).toBe(true);
});
