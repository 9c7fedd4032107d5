import fc from 'fast-check';
import { expect, test } from 'vitest';
import { type Mount, planMounts } from '../../../../src/runner/sandbox/linux/mount-plan.ts';
import { relativeTo } from '../../../../src/system/paths.ts';

const HOST = { secrets: [], needed: [], tmp: '/tmp', otherTmp: ['/var/tmp'], runtime: ['/run'], system: {} };
const CONFINEMENT = { binds: [], overlays: [], tmp: '/cache/tmp', hidden: [], needed: [], network: false };

/** The host's path that shows at `path`, as the kernel would have it: a later mount covers an earlier one. */
function shownAt(path: string, mounts: Mount[]) {
  const mount = mounts.findLast(({ at }) => relativeTo(at, path) !== undefined);
  if (!mount) return path;
  return mount.from && mount.from + path.slice(mount.at.length);
}

const anyPath = fc
  .tuple(fc.constantFrom('/home', '/tmp', '/run'), fc.array(fc.constantFrom('a', 'b'), { minLength: 1, maxLength: 3 }))
  .map(([top, names]) => [top, ...names].join('/'));
const paths = fc.array(anyPath, { maxLength: 4 });
const secretsAt = (all: string[]) => all.map((path) => ({ path, isFolder: true, isCredential: true }));

test('a secret shows nowhere, wherever its folders are bound', () => {
  const binds = fc.array(fc.record({ from: anyPath, at: anyPath }), { maxLength: 3 });
  const holds = (secrets: string[], needed: string[], binds) => {
    const host = { ...HOST, secrets: secretsAt(secrets), needed: needed.map((path) => ({ path })) };
    const mounts = planMounts({ ...CONFINEMENT, binds }, host);
    for (const secret of secrets) {
      const aliases = binds.map(({ from, at }) => `${at}/${relativeTo(from, `${secret}/key`)}`);
      for (const place of [`${secret}/key`, ...aliases]) expect(shownAt(place, mounts)).not.toBe(`${secret}/key`);
    }
  };
  fc.assert(fc.property(paths, paths, binds, holds), { seed: 8, numRuns: 2000 });
});

test('a needed path shows, read-only, unless it is itself a secret', () => {
  const holds = (secrets: string[], needed: string[]) => {
    const mounts = planMounts(CONFINEMENT, {
      ...HOST,
      secrets: secretsAt(secrets),
      needed: needed.map((path) => ({ path })),
    });
    for (const path of needed.filter((each) => !secrets.includes(each))) expect(shownAt(path, mounts)).toBe(path);
    expect(mounts.filter(({ kind }) => kind === 'bind').map(({ at }) => at)).toEqual(['/tmp']);
  };
  fc.assert(fc.property(paths, paths, holds), { seed: 8, numRuns: 2000 });
});

test('shows the neighbours of a needed path under /tmp, but not under /run', () => {
  const mounts = planMounts(CONFINEMENT, { ...HOST, needed: [{ path: '/tmp/a/bin' }, { path: '/run/a/bin' }] });
  expect(['/tmp/a/x', '/tmp/b', '/run/a/x'].map((path) => shownAt(path, mounts))).toEqual([
    '/tmp/a/x',
    '/cache/tmp/b',
    undefined,
  ]);
});
