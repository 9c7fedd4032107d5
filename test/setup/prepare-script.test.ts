import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { withInstallCommand, withoutInstallCommand } from '../../src/setup/prepare-script.ts';

test.each([
  ['', 0],
  ['husky', 0],
  ['husky install', 0],
  ['true', 0],
  ['false', 1],
  ['false || true', 0],
  ['false # why', 1],
])('with no dev dependency installed, %j and our command exit with %i', (script, status) => {
  const joined = withInstallCommand(script);
  expect(spawnSync('/bin/sh', ['-c', joined], { env: { PATH: '/nowhere' } }).status).toBe(status);
  expect(withoutInstallCommand(joined)).toBe(script);
});
