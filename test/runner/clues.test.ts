import { expect, test } from 'vitest';
import { cluesIn } from '../../src/runner/clues.ts';

test('an error that TAP passes on as a comment is a clue, and its tally is not', () => {
  expect(cluesIn('# Error: boom\n#     at main\nnot ok 1 - a.test.js\n# fail 1\n')).toEqual([
    '# Error: boom',
    'not ok 1 - a.test.js',
  ]);
});
