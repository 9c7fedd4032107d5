import { expect, test } from 'vitest';
import { orderJobs } from '../../src/verify/job-order.ts';

const job = (id: string, ...needs: string[]) => ({ id, needs, waitsFor: needs, step: { kind: 'check' } });
const JOBS = [job('format'), job('lint'), job('build'), job('test', 'build')];
const MS = { format: 1, lint: 6, build: 3, test: 5 };

function order(failFast: boolean, failed?: string, partial?: string[]) {
  const timings = new Map(Object.entries(MS).map(([id, ms]) => [id, { ms, failed: id === failed }]));
  return orderJobs(JOBS, timings, { failFast, partial: new Set(partial) }).map(({ id }) => id);
}

test('the longest chain starts first', () => expect(order(false)).toEqual(['build', 'lint', 'test', 'format']));
test('with fail-fast, the cheapest does', () => expect(order(true)).toEqual(['format', 'build', 'test', 'lint']));
test('what failed last leads, with what it needs', () =>
  expect(order(true, 'test')).toEqual(['build', 'test', 'format', 'lint']));
test('a step that runs only in part counts as cheap', () =>
  expect(order(true, undefined, ['lint'])).toEqual(['format', 'lint', 'build', 'test']));
