import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readPlainScript } from '../../../src/runner/observe/plain-script.ts';

const plainCommands = (script: string) => readPlainScript(script)?.commands;

test('names the folders that patterns list', () => {
  expect(readPlainScript('a *.js src/lib/b?.{js,ts}')?.listed).toEqual(['', 'src/lib/']);
});

test('splits commands and takes the quotes off', () => {
  expect(plainCommands(`a 'b c' && d "e\\"f" 2>&1 | g >/dev/null # h\ni`)).toEqual([
    ['a', 'b c'],
    ['d', 'e"f'],
    ['g'],
    ['i'],
  ]);
});

test.each([
  'a */b.js',
  'a src/**',
  'a $B',
  'a "$B"',
  'a `b`',
  'a < b',
  'a > b',
  '(a)',
  'a &',
  'a ~',
  'a {b/,c}*',
  '[ -f a ]',
  'a#b',
  "a 'b",
])('refuses %s', (script) => expect(plainCommands(script)).toBeUndefined());

test('where it accepts words, the shell sees the same ones', () => {
  const text = fc.string({ unit: fc.constantFrom(...`ab ='"\\$#`), maxLength: 12 });
  const accepted = fc.sample(text, { seed: 1, numRuns: 4000 }).filter((words) => plainCommands(`x ${words}`));
  expect(accepted.length).toBeGreaterThan(300);
  const script = accepted.map((words) => `printf '[%s]' x ${words}\necho`).join('\n');
  const expected = accepted.map((words) => `[${plainCommands(`x ${words}`)?.[0].join('][')}]\n`).join('');
  expect(execFileSync('sh', { input: script, encoding: 'utf8' })).toBe(expected);
});

test('refuses a long unfinished word without backtracking', () => {
  expect(plainCommands(`${'a"b"'.repeat(4000)}$`)).toBeUndefined();
});
