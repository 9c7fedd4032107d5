import { expect, test } from 'vitest';
import { globMatcher } from '../../src/system/globs.ts';
import { judge } from '../support/judge.ts';

const STARS = `${'*a'.repeat(30)}b`;
const NAME = 'a'.repeat(60);

test.each([STARS, `!${STARS}`, `{x,${STARS}}`, `${'**/a/'.repeat(30)}b`, `${'{a,a}'.repeat(30)}b`])(
  'a glob that could backtrack for hours is refused: %s',
  (glob) => expect(() => globMatcher(['src', glob])).toThrow(/too many wildcards/),
);

test('stars in alternatives and in separate names do not add up', () => {
  const matches = globMatcher(['**/{*.a,*.b,*.c,*.d,*.e,*.f,*.g}', '*/*/*/*/*/*/*/*.h', '**/x/**/*-*.test.*']);
  expect(['a/b.g', 'a/b/c/d/e/f/g/i.h', 'x/a-b.test.ts', 'a.h'].map(matches)).toEqual([true, true, true, false]);
});

test('such a glob leaves only its own step undecided', () => {
  const pieces = judge(`rm -rf ${STARS}`, { [NAME]: '' });
  expect(pieces).toMatchObject([{ decision: 'undecided', reason: expect.stringContaining('wildcards'), tasks: [] }]);
});
