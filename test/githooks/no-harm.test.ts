import * as fs from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { snapshot, wiredRepo } from '../support/hooks.ts';
import { type TestRepo, workflow } from '../support/rig.ts';

// A formatter that drops tildes. It and Git's clean filter each count a moment, and at the chosen one kill the commit.
const MOMENT = `left=$(($(cat "$HOME/moments") - 1)); echo $left > "$HOME/moments"
if [ $left = 0 ]; then kill -9 -"$(cat "$HOME/group")"; fi`;
const FORMATTER = `#!/bin/sh
${MOMENT}
case "$*" in *--version*) exit ;; esac
for file; do
  [ -f "$file" ] || continue
  case "$*" in
  *--write*) text=$(tr -d '~' < "$file"); : > "$file"; ${MOMENT}; echo "$text" > "$file" ;;
  *) ! grep -q '~' "$file" || exit 1 ;;
  esac
done
`;

const path = fc.constantFrom('i.js', '[id].js', 'sub/c d.js');
const edit = fc.record({ path, line: fc.constantFrom('x', 'y~', '~z'), stage: fc.boolean() });
const round = fc.record({
  edits: fc.array(edit, { minLength: 2, maxLength: 5 }),
  form: fc.constantFrom('index', 'index', 'all', 'only'),
  killAt: fc.integer({ min: 0, max: 9 }),
});

async function commitAndKill(repo: TestRepo, args: string[], killAt: number) {
  fs.writeFileSync(join(repo.home, 'moments'), String(killAt));
  const { ended } = repo.start('sh', ['-c', 'echo $$ > "$HOME/group"; exec git commit -qm x "$@"', 'sh', ...args]);
  const { status } = await ended;
  fs.writeFileSync(join(repo.home, 'moments'), '0');
  // Git's own locks, which any killed commit leaves.
  for (const name of fs.readdirSync(repo.path('.git'))) if (name.endsWith('.lock')) repo.remove(`.git/${name}`);
  return status;
}

test('random edits, partial staging, commits and kills change no unstaged byte', async () => {
  const files = { 'i.js': 'i\n', '[id].js': 'id\n', 'sub/c d.js': 'c\n' };
  const repo = wiredRepo({
    ...files,
    '.github/workflows/ci.yml': workflow('npm run format'),
    'package.json': { scripts: { format: 'prettier --check .' } },
    '.gitignore': 'node_modules/\n',
    '.gitattributes': '*.js filter=moment\n',
    'node_modules/.bin/prettier': FORMATTER,
    '../home/moments': '0',
  });
  repo.git('config', 'filter.moment.clean', `${MOMENT}; cat`);
  const seen = new Set();

  for (const { edits, form, killAt } of fc.sample(round, { seed: 4, numRuns: 20 })) {
    for (const { path, line, stage } of edits) {
      fs.appendFileSync(repo.path(path), `${line}\n`);
      if (stage) repo.git('add', `:(literal)${path}`);
    }
    const before = snapshot(repo.dir);
    const named = form === 'all' ? Object.keys(files) : form === 'only' ? [edits[0].path] : [];
    const staged = (file: string) => repo.run('git', ['cat-file', 'blob', `:${file}`]).stdout;
    const offered = Object.keys(files).map((file) => [
      file,
      named.includes(file) ? before[file] : staged(file),
      staged(file),
    ]);

    const args = form === 'all' ? ['-a'] : named.map((file) => `:(literal)${file}`);
    const status = await commitAndKill(repo, args, killAt);
    seen.add(status);

    const after = snapshot(repo.dir);
    expect(Object.keys(after)).toEqual(Object.keys(before));
    for (const [file, content, wasStaged] of offered) {
      const fixed = content.replaceAll('~', '');
      const isWhole = content === before[file] && (form !== 'only' || named.includes(file));
      expect(isWhole ? [before[file], fixed] : [before[file]]).toContain(after[file]);
      expect([wasStaged, fixed]).toContain(staged(file));
      if (status === 0) expect(repo.git('cat-file', 'blob', `HEAD:${file}`)).not.toContain('~');
      if (after[file] !== before[file]) seen.add('fixed');
    }
    expect(repo.git('stash', 'list')).toBe('');
  }
  expect([...seen]).toEqual(expect.arrayContaining([0, null, 'fixed']));
});
