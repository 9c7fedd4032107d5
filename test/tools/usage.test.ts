import { expect, test } from 'vitest';
import { CATALOGUE } from '../../src/tools/catalogue.ts';
import { appliesFixes, checkArguments, fixerArguments, usageOf } from '../../src/tools/usage.ts';

const call = (line) => ({ tool: line.split(' ')[0], args: line.split(' ').slice(1) });

test.each([
  ['prettier --check .', '--write .'],
  ['prettier . --list-different', '--write .'],
  ['eslint --max-warnings 0 .', '--fix --max-warnings 0 .'],
  ['biome ci src', 'check --write src'],
  ['ruff check .', 'check --fix .'],
  ['ruff format --diff .', 'format .'],
  ['cargo fmt --all --check', 'fmt --all'],
  ['cargo fmt --all -- --check', 'fmt --all --'],
  ['dprint check', 'fmt'],
  ['tsc --noEmit', undefined],
])('the fixer of %s', (line, expected) => {
  expect(fixerArguments(call(line))?.join(' ')).toBe(expected);
});

test.each([
  ['prettier -w .', '--check .'],
  ['oxfmt', '--check'],
  ['cargo +nightly fmt --all', '+nightly fmt --check --all'],
  ['dprint fmt', 'check'],
  ['gofmt -w .', undefined],
])('the check form of %s', (line, expected) => {
  expect(appliesFixes(usageOf(call(line)))).toBe(true);
  expect(checkArguments(call(line))?.join(' ')).toBe(expected);
});

function* forms(tool, entry, args) {
  yield { tool, args };
  for (const [names, inner] of Object.entries(entry.commands ?? {}))
    yield* forms(tool, inner, [...args, names.split(' ')[0]]);
}

test('every fixer fixes, no check form does, and every refusal has a reason', () => {
  for (const one of Object.entries(CATALOGUE).flatMap(([tool, entry]) => [...forms(tool, entry, [])])) {
    const { kind, does } = usageOf(one).entry;
    const name = [one.tool, ...one.args].join(' ');
    if (['setup', 'unsafe', 'ci-only'].includes(kind)) expect(does, name).toBeTruthy();
    const fixer = fixerArguments(one);
    if (!fixer) continue;
    expect(appliesFixes(usageOf({ ...one, args: fixer })), name).toBe(true);
    const check = checkArguments({ ...one, args: fixer });
    if (check) expect(appliesFixes(usageOf({ ...one, args: check })), name).toBe(false);
  }
});
