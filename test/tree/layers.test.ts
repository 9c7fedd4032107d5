import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Contents, FOLDER, joinNames, MISSING } from '../../src/tree/layers.ts';
import { makeTree } from '../../src/tree/make-tree.ts';
import type { Entry } from '../../src/tree/tree.ts';
import { scratchFolder } from '../support/rig.ts';

const below = (folder: string) => ['a', 'b'].map((name) => join(folder, name));
const PATHS = below('').flatMap((top) => [top, ...below(top), ...below(top).flatMap(below)]);

const edit = (...types: string[]) =>
  fc.record({ type: fc.constantFrom(...types), path: fc.constantFrom(...PATHS), text: fc.constantFrom('1', '2') });

/** Whatever is in the way gives way. */
function apply(root: string, { type, path, text }: { type: string; path: string; text: string }) {
  const found = itemsIn(root);
  if (type === 'remove' && !found.has(path)) return;
  for (const [other, item] of found)
    if (other === path || (path.startsWith(`${other}/`) && item !== FOLDER))
      fs.rmSync(join(root, other), { recursive: true });
  const target = join(root, path);
  fs.mkdirSync(type === 'folder' ? target : dirname(target), { recursive: true });
  if (type === 'file') fs.writeFileSync(target, text);
  if (type === 'link') fs.symlinkSync(text, target);
}

/** A file's text stands for its blob id. */
function itemsIn(root: string, folder = '', items = new Map<string, string>()) {
  for (const entry of fs.readdirSync(join(root, folder), { withFileTypes: true })) {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) itemsIn(root, path, items.set(path, FOLDER));
    else if (entry.isFile()) items.set(path, `100644 ${fs.readFileSync(join(root, path))}`);
    else items.set(path, `120000 ${fs.readlinkSync(join(root, path))}`);
  }
  return items;
}

const filesIn = (root: string) =>
  new Map([...itemsIn(root)].filter(([, item]) => item !== FOLDER) as [string, Entry][]);

function expectSame(contents: Contents, root: string) {
  const items = itemsIn(root).set('', FOLDER);
  expect(contents.files).toEqual(filesIn(root));
  for (const path of ['', ...PATHS]) {
    const entries = items.get(path) === FOLDER ? fs.readdirSync(join(root, path), { withFileTypes: true }) : undefined;
    const names = entries?.map((entry) => (entry.isDirectory() ? 'd' : entry.isFile() ? 'f' : 'l') + entry.name);
    expect([contents.itemAt(path), contents.listing(path)], path).toEqual([
      items.get(path) ?? MISSING,
      names && joinNames(names),
    ]);
  }
}

test('a tree under layers reads like the folder that went through the same changes', () => {
  const scratch = scratchFolder();
  const steps = fc.array(fc.array(edit('file', 'link', 'folder', 'remove'), { maxLength: 3 }), { maxLength: 4 });
  fc.assert(
    fc.property(fc.array(edit('file', 'link'), { maxLength: 6 }), steps, (first, later) => {
      const root = fs.mkdtempSync(join(scratch, 'case-'));
      for (const each of first) apply(root, each);
      const files = filesIn(root);
      let contents = new Contents(
        makeTree(
          'tree',
          () => files,
          () => undefined,
        ),
      );
      expectSame(contents, root);
      for (const [index, edits] of later.entries()) {
        const before = itemsIn(root);
        for (const each of edits) apply(root, each);
        const after = itemsIn(root);
        const changed = PATHS.filter((path) => before.get(path) !== after.get(path));
        const changes = new Map(changed.map((path) => [path, after.get(path) ?? MISSING]));
        contents = contents.with({ id: String(index), changes: () => changes });
        expectSame(contents, root);
      }
    }),
    { seed: 12, numRuns: 300 },
  );
});
