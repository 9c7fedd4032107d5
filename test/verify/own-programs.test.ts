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

test('a test that overwrites a source file fails, and the work is kept', () => {
  const { repo, result } = verifyWith("fs.writeFileSync('src/a.js', 'other');");
  expect([result.ok, repo.read(result.modified[0].rescued)]).toEqual([false, 'my work']);
});

test('a test that changes a source file and puts it back leaves no pass', () => {
  const { repo, result } = verifyWith(
    "fs.writeFileSync('src/a.js', 'other');\nfs.writeFileSync('src/a.js', 'my work');",
  );
  expect([result.ok, result.recorded, repo.cli(['record']).status]).toEqual([true, false, 1]);
});

test('a test may commit in a temporary repository, and not in ours', () => {
  const commit = "execSync('git commit --allow-empty -m x', { cwd });";
  const ownRepository = "const cwd = fs.mkdtempSync(require('os').tmpdir() + '/x');\nexecSync('git init', { cwd });";
  expect(verifyWith(`${ownRepository}\n${commit}`).result.ok).toBe(true);
  expect(verifyWith(`const cwd = '.';\n${commit}`).result.next).toContain('changes Git state');
});

test('a test may start Node in a folder whose package.json is broken', () => {
  const { result } = verifyWith(`
    const cwd = fs.mkdtempSync(require('os').tmpdir() + '/x');
    fs.writeFileSync(cwd + '/package.json', '{ broken');
    execSync('node ' + require.resolve('../src/empty.js'), { cwd });`);
  expect(result.ok).toBe(true);
});
