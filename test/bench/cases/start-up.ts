import type { Bench } from '../support/bench.ts';

export default async function (bench: Bench) {
  const repo = bench.synthetic(1000);
  repo.cli(['verify']);
  await bench.againstBareNode('plan, 1,000 files', repo, () => repo.cli(['plan']), 6);
  await bench.againstBareNode('verify with nothing changed, 1,000 files', repo, () => repo.cli(['verify']), 3);
}
