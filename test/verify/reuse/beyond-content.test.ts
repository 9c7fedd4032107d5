import { expect, test } from 'vitest';
import { owedIds, repoWithScripts, verifyStatuses } from '../../support/reuse.ts';

test('a scoped pass spares the work, but only a full run makes it count', () => {
  const repo = repoWithScripts({ test: 'node check.js' }, { 'check.js': '' });
  repo.write({ 'check.js': '// edited' });
  expect(repo.cli(['verify', '--changed', '--json']).json()).toMatchObject({ ok: true, recorded: false });
  expect(repo.cli(['record', '--json']).json().steps).toMatchObject([
    { state: 'owed', reason: 'only a scoped run passed it' },
  ]);
  expect(verifyStatuses(repo)).toEqual({ test: 'reused' });
  expect(owedIds(repo)).toEqual([]);
  expect(verifyStatuses(repo, '--force', 'check.js')).toEqual({ test: 'passed' });
  expect(owedIds(repo)).toEqual([]);
});

test('a check that takes its files from Git is owed once a new file is added', () => {
  const repo = repoWithScripts({ lint: '! git grep -n FIXME -- src', test: 'node src/a.js' }, { 'src/a.js': '' });
  repo.write({ 'src/a.js': '// edited' });
  verifyStatuses(repo);
  repo.commit();
  expect(owedIds(repo)).toEqual([]);
  repo.write({ 'src/new.js': '// FIXME' });
  expect(verifyStatuses(repo).lint).toBe('passed');
  repo.git('add', '-A');
  expect(verifyStatuses(repo)).toEqual({ lint: 'failed', test: 'reused' });
});
