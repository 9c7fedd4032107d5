import fc from 'fast-check';
import { expect, test } from 'vitest';
import { runJobs } from '../../src/runner/schedule.ts';

test('in any order of endings, jobs keep their order, their slots and their solitude', async () => {
  const shapes = fc.array(fc.record({ alone: fc.boolean(), earlier: fc.array(fc.nat(), { maxLength: 2 }) }));
  const property = fc.asyncProperty(
    fc.scheduler(),
    shapes,
    fc.integer({ min: 1, max: 4 }),
    async (clock, list, slots) => {
      const jobs = list.map(({ alone, earlier }, at) => ({
        id: String(at),
        alone,
        waitsFor: at === 0 ? [] : earlier.map((n) => String(n % at)),
      }));
      const running = new Set<(typeof jobs)[number]>();
      const ended = new Set<string>();
      await clock.waitFor(
        runJobs(jobs, slots, async (job) => {
          running.add(job);
          expect(running.size).toBeLessThanOrEqual([...running].some(({ alone }) => alone) ? 1 : slots);
          expect(job.waitsFor.filter((id) => !ended.has(id))).toEqual([]);
          await clock.schedule(Promise.resolve());
          running.delete(job);
          ended.add(job.id);
        }),
      );
      expect(ended.size).toBe(jobs.length);
    },
  );
  await fc.assert(property, { seed: 1 });
});

test('a cycle is refused', async () => {
  const jobs = [
    { id: 'a', waitsFor: ['b'], alone: false },
    { id: 'b', waitsFor: ['a'], alone: false },
  ];
  await expect(runJobs(jobs, 2, async () => {})).rejects.toThrow('wait for each other');
});
