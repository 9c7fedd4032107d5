import { expect, test } from 'vitest';
import { byId, CI, ci, job, stepsOf } from '../support/registry.ts';

test('a step names the variables that hold a secret only on CI', () => {
  const outer = { GH_TOKEN: '${{ github.token }}', KEY: '${{ secrets.KEY }}', MINE: '${{ secrets.MINE }}' };
  const env = { KEY: 'plain', COPY: '${{ env.KEY }}', FALLBACK: "${{ secrets.A || 'a' }}" };
  const files = { [CI]: ci({ a: job(['npm run lint', { run: 'npm test', env }]) }, { env: outer }) };
  const steps = stepsOf(files, { env: { pass: ['MINE'] } });
  expect(byId(steps, 'lint').secrets).toEqual(['KEY']);
  expect(byId(steps, 'test').secrets).toEqual(['GH_TOKEN', 'COPY']);
});
