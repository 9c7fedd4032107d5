import { expect } from 'vitest';
import { statusesOf } from './checks.ts';
import { createRepo, type TestRepo, workflow } from './rig.ts';

/** A repository whose CI runs each of `scripts` in order, as package scripts. */
export function repoWithScripts(scripts: Record<string, string>, files: Record<string, string | object> = {}) {
  return createRepo({
    '.github/workflows/ci.yml': workflow(...Object.keys(scripts).map((name) => `npm run ${name}`)),
    'package.json': { name: 'sample', private: true, scripts },
    '.gitignore': 'node_modules/\ndist/\nlocal/\n',
    'README.md': '# Sample\n',
    ...files,
  });
}

/** Files for `repoWithScripts` that bring the ignored folder `local` into the room. */
export const KEEP_LOCAL = { '.agents/agentguard.yml': 'keep: [local]\n' };

/** The status of each step, by its id. */
export function verifyStatuses(repo: TestRepo, ...flags: string[]) {
  const result = repo.cli(['verify', '--json', ...flags]);
  expect(result.status, result.output).toBeLessThan(2);
  return statusesOf(result.json());
}

export function owedIds(repo: TestRepo, ...flags: string[]) {
  return repo.cli(['record', '--json', ...flags]).json().owed;
}

/** A line of script that fails when the file holds the word "bad". */
export function failOnBad(path: string) {
  return `process.exitCode = +require('fs').readFileSync('${path}', 'utf8').includes('bad');`;
}
