import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { actionsOf, byId, CI, ci, job, registryOf } from '../support/registry.ts';
import { createRepo } from '../support/rig.ts';

const plan = (jobs, config = {}, files = {}) => registryOf({ [CI]: ci(jobs), ...files }, config);
const upload = (inputs) => ({ uses: 'actions/upload-artifact@v4', with: inputs });
const download = (inputs = {}) => ({ uses: 'actions/download-artifact@v4', with: inputs });
const BUILD = job(['npm run build', upload({ name: 'dist', path: 'dist\n!dist/*.map' })]);

test('a repeated command stands in each of its places, and equal jobs are one', () => {
  const jobs = {
    c: job(['npm test'], { needs: 'a' }),
    a: job(['npm test', 'npm run build', 'npm test']),
    b: job(['npm ci', 'npm test']),
  };
  expect(actionsOf(plan(jobs))).toEqual([['test', 'build', 'test'], ['test']]);
});

test('the check of instructions has a job of its own', () => {
  expect(actionsOf(plan({ a: job(['npm test']) }, { instructions: { check: true } }))).toEqual([
    ['test'],
    ['instructions'],
  ]);
});

test('a job that computes a value for another stays', () => {
  const jobs = {
    a: job([{ id: 'v', run: 'echo "v=$(cat package.json | wc -l)" >> $GITHUB_OUTPUT' }], {
      outputs: { v: '${{ steps.v.outputs.v }}' },
    }),
    b: job(['eslint --max-warnings ${{ needs.a.outputs.v }}'], { needs: 'a' }),
  };
  expect(actionsOf(plan(jobs))).toEqual([['v'], ['eslint']]);
});

test("config's after brings a step of another job in, with what it needs", () => {
  const jobs = {
    test: job(['npm test']),
    build: BUILD,
    pack: job([download({ name: 'dist' }), 'npm run lint', 'touch a', 'vite build'], { needs: 'build' }),
  };
  const [first, second] = actionsOf(plan(jobs, { steps: { test: { after: ['vite-build'] } } }));
  expect(first).toEqual(['build', 'upload dist']);
  expect(second).toEqual(['download dist into .', 'touch-a', 'vite-build', 'test']);
});

describe('artifacts', () => {
  test('link a check to the build of another job', () => {
    const registry = plan({
      build: BUILD,
      test: job([download({ name: 'dist', path: 'out' }), 'npm test'], { needs: 'build' }),
    });
    expect(actionsOf(registry)).toEqual([
      ['build', 'upload dist'],
      ['download dist into out', 'test'],
    ]);
    expect(registry.jobs[0].actions[1]).toMatchObject({
      paths: ['dist', '!dist/*.map'],
      isCache: false,
      includesHidden: false,
    });
    expect(byId(registry.steps, 'test').after).toEqual(['build']);
  });

  test('that nothing downloads are left out', () => {
    expect(actionsOf(plan({ build: BUILD }))).toEqual([['build']]);
  });

  test('keep a job that only prepares', () => {
    const jobs = {
      a: job(['echo 1 > .v', upload({ path: '.v', 'include-hidden-files': true })]),
      b: job([download(), 'npm test'], { needs: 'a' }),
    };
    const registry = plan(jobs);
    expect(actionsOf(registry)).toEqual([
      ['echo', 'upload artifact'],
      ['download artifact into artifact', 'test'],
    ]);
    expect(registry.jobs[0].actions[1]).toMatchObject({ includesHidden: true });
  });

  test.each([
    [{ pattern: 'lib-*', path: 'in' }, ['download lib-a into in/lib-a', 'download lib-b into in/lib-b']],
    [{ pattern: 'lib-*', 'merge-multiple': true }, ['download lib-a into .', 'download lib-b into .']],
    [{ name: 'lib-b' }, ['download lib-b into .']],
  ])('of matrix cells are downloaded by %j', (inputs, expected) => {
    const steps = ['tsc -p ${{ matrix.lib }}', upload({ name: 'lib-${{ matrix.lib }}', path: 'dist' })];
    const jobs = {
      build: job(steps, { strategy: { matrix: { lib: ['a', 'b'] } } }),
      test: job([download(inputs), 'npm test'], { needs: 'build' }),
    };
    expect(actionsOf(plan(jobs)).at(-1)).toEqual([...expected, 'test']);
  });

  test('are followed into composite actions', () => {
    const action = { runs: { using: 'composite', steps: [download({ name: 'dist' })] } };
    const jobs = { build: BUILD, test: job([{ uses: './get' }, 'npm test'], { needs: 'build' }) };
    expect(actionsOf(plan(jobs, {}, { 'get/action.yml': action })).at(-1)).toEqual(['download dist into .', 'test']);
  });

  test.each([
    ['is for Windows', { ...BUILD, 'runs-on': 'windows-latest' }],
    ['builds in Docker', job(['docker build -o dist .', upload({ name: 'dist', path: 'dist' })])],
    ['uploads from outside', job(['npm run build', upload({ name: 'dist', path: '/tmp/dist' })])],
    ['has no such upload', job(['npm run build'])],
  ])('leave a check unchecked when their job %s', (_, build) => {
    const { steps } = plan({ build, test: job([download({ name: 'dist' }), 'npm test'], { needs: 'build' }) });
    expect(byId(steps, 'test')).toMatchObject({ decision: 'skip', unchecked: true });
  });

  test('that pack the install are replaced by their build', () => {
    const jobs = {
      build: job(['npm run build', 'tar cf all.tar dist node_modules', upload({ name: 'all', path: 'all.tar' })]),
      test: job([download({ name: 'all' }), 'tar xf all.tar', 'npm test'], { needs: 'build' }),
    };
    expect(actionsOf(plan(jobs))).toEqual([['build'], ['build', 'test']]);
  });
});

describe('a cache', () => {
  const cache = (path, action = '') => ({
    uses: `actions/cache${action}@v4`,
    with: { path, key: 'k-${{ github.sha }}' },
  });
  const through = (first, second) => plan({ a: job(first), b: job([second, 'npm test'], { needs: 'a' }) });

  test('is saved when its job ends, and restored by a job that needs it', () => {
    const expected = [
      ['build', 'upload k-HEAD'],
      ['download k-HEAD into .', 'test'],
    ];
    const registry = through([cache('dist\nnode_modules'), 'npm run build'], cache('dist\nnode_modules'));
    expect(actionsOf(registry)).toEqual(expected);
    expect(registry.jobs[0].actions[1]).toMatchObject({ paths: ['dist'], isCache: true, includesHidden: true });
    expect(actionsOf(through(['npm run build', cache('dist', '/save')], cache('dist', '/restore')))).toEqual(expected);
  });

  test.each(['node_modules', '~/.npm', '.turbo', '.next/cache'])('of %s is no transfer', (path) => {
    expect(actionsOf(through([cache(path), 'npm run build'], cache(path)))).toEqual([['build'], ['test']]);
  });
});

test('jobs hold exactly the steps with tasks, and each download follows its upload', () => {
  const repo = createRepo();
  const step = fc.constantFrom<string | object>(
    ...['npm run build', 'npm test', 'npm ci', 'frob', 'touch a', 'cp a b', 'go generate', 'git diff --exit-code'],
    ...[upload({ path: 'a' }), download(), download({ name: 'artifact' })],
  );
  fc.assert(
    fc.property(fc.array(fc.array(step, { maxLength: 6 }), { maxLength: 4 }), (lists) => {
      const written = lists.map((list, at) => [`j${at}`, job(list, at > 0 ? { needs: `j${at - 1}` } : {})]);
      const { steps, jobs } = registryOf({ [CI]: ci(Object.fromEntries(written)) }, {}, repo);
      const actions = jobs.flatMap((one) => one.actions);
      const placed = new Set(actions.flatMap((action) => (action.type === 'run' ? action.step : [])));
      expect(placed).toEqual(new Set(steps.filter(({ tasks }) => tasks.length > 0).map(({ id }) => id)));
      for (const [index, action] of actions.entries()) {
        if (action.type === 'download')
          expect(actions.slice(0, index)).toContainEqual(
            expect.objectContaining({ type: 'upload', artifact: action.artifact }),
          );
      }
      for (const { after } of steps.filter(({ decision }) => decision === 'run'))
        for (const id of after) expect(byId(steps, id).decision).toBe('run');
    }),
    { seed: 2, numRuns: 100 },
  );
});
