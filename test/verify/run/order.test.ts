import { expect, test } from 'vitest';
import { inStartingOrder, type Ordered } from '../../../src/verify/run/order.ts';

const MS = { format: 1, lint: 6, build: 3, test: 5 };

function order(failFast: boolean, failed?: string, partial: string[] = []) {
  const item = (id: string, ...waitsFor: Ordered[]): Ordered => ({
    step: { id, kind: 'check' },
    waitsFor,
    isPartial: partial.includes(id),
  });
  const build = item('build');
  const items = [item('format'), item('lint'), build, item('test', build)];
  const timings = new Map(Object.entries(MS).map(([id, ms]) => [id, { ms, failed: id === failed }]));
  return inStartingOrder(items, timings, failFast).map(({ step }) => step.id);
}

test('the longest chain starts first', () => expect(order(false)).toEqual(['build', 'lint', 'test', 'format']));
test('with fail-fast, the cheapest does', () => expect(order(true)).toEqual(['format', 'build', 'test', 'lint']));
test('what failed last leads, with what it needs', () =>
  expect(order(true, 'test')).toEqual(['build', 'test', 'format', 'lint']));
test('a step that runs only in part counts as cheap', () =>
  expect(order(true, undefined, ['lint'])).toEqual(['format', 'lint', 'build', 'test']));
