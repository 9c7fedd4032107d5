import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { PROJECT } from './support/rig.ts';

/** The rows of the diagram in docs/architecture.md, top first. */
const LAYERS = [
  ['cli'],
  ['hook'],
  ['library'],
  ['report'],
  ['setup'],
  ['githooks', 'agents'],
  ['verify', 'instructions', 'skills', 'review'],
  ['registry', 'record', 'runner'],
  ['workflow', 'tools', 'tree'],
  ['ecosystems'],
  ['shell', 'config'],
  ['system'],
];

const folderOf = (path: string) => path.split('/')[0] ?? '';
const rowOf = (path: string) => LAYERS.findIndex((row) => row.includes(folderOf(path)));
const sources = readdirSync(join(PROJECT, 'src'), { recursive: true, encoding: 'utf8' }).filter(
  (path) => path.endsWith('.ts') && path !== 'index.ts',
);

test('every folder has a layer', () => {
  expect(sources.filter((path) => rowOf(path) < 0)).toEqual([]);
});

test('a folder imports only from rows below its own', () => {
  const upward = sources.flatMap((path) =>
    [...readFileSync(join(PROJECT, 'src', path), 'utf8').matchAll(/(?:from |import\()'(\.[^']+\.ts)'/g)]
      .map(([, specifier]) => join(dirname(path), String(specifier)))
      .filter((target) => folderOf(target) !== folderOf(path) && rowOf(target) <= rowOf(path))
      .map((target) => `${path} → ${target}`),
  );
  expect(upward).toEqual([]);
});
