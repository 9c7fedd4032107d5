import { expect, test } from 'vitest';
import { CI, ci, job, stepsOf } from '../support/registry.ts';

function idsOf(steps: (string | object)[], files = {}) {
  return stepsOf({ ...files, [CI]: ci({ a: job(steps) }) }).map(({ id }) => id);
}

test.each([
  [{ name: 'Validate the lockfile', run: 'grep -q lockfileVersion package.json' }, 'validate-lockfile'],
  [{ name: 'Patch for CJS', run: 'sed -i "s/resolve/x/" package.json' }, 'patch-cjs'],
  ['if test -f old.txt; then exit 1; fi', 'test-old-txt'],
  ['cp .env.example .env', 'cp-env'],
  ['docker compose run --rm app', 'docker-compose-run-app'],
  [{ name: 'Run the linter', run: 'npm run lint' }, 'lint'],
  [{ name: 'No changes', run: 'git diff --exit-code' }, 'git-diff'],
])('%j is called %s', (step, id) => expect(idsOf([step])).toEqual([id]));

test("a step's name does not take the id of a command", () => {
  expect(idsOf([{ name: 'Test', run: 'diff a b' }, 'npm run test'])[1]).toBe('test');
});

test('calls of one action are told apart by what they run', () => {
  const steps = [{ id: 'take', shell: 'bash', run: 'npm run ${{ inputs.script }}' }];
  const files = { 'task/action.yml': { runs: { using: 'composite', steps } } };
  const call = (script: string) => ({ uses: './task', with: { script } });
  expect(idsOf([call('lint'), call('types')], files)).toEqual(['lint', 'types']);
  expect(idsOf([call('lint')], files)).toEqual(['take']);
});

test('or by the variables that they set', () => {
  const steps = [{ id: 'take', shell: 'bash', run: 'npm test', env: { SUITE: '${{ inputs.suite }}' } }];
  const files = { 'task/action.yml': { runs: { using: 'composite', steps } } };
  const call = (suite: string) => ({ uses: './task', with: { suite } });
  expect(idsOf([call('api'), call('web')], files)).toEqual(['test-api', 'test-web']);
});

test('calls of a remote action with different inputs are different steps', () => {
  const call = (args: string, name?: string) => ({ name, uses: 'a/take-action@v1', with: { args } });
  expect(idsOf([call('unit'), call('e2e'), call('unit')])).toEqual(['take-unit', 'take-e2e']);
  expect(idsOf([call('1', 'Run the API'), call('2', 'Web')])).toEqual(['take-api', 'take-web']);
});
