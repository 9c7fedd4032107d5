import { type Bench, describeTimes } from '../support/bench.ts';

/** What the hooks add to a commit and to a push of content that is already verified. */
export default async function (bench: Bench) {
  const repo = bench.synthetic(1000);
  repo.cli(['init']);
  repo.commit('wiring');
  let edits = 0;
  const stageVerifiedEdit = () => {
    repo.write({ 'notes.txt': `${edits++}\n` });
    repo.cli(['verify']);
    repo.git('add', '-A');
  };
  const operations = {
    commit: { before: stageVerifiedEdit, args: ['commit', '-q', '-m', 'change'] },
    push: {
      before() {
        stageVerifiedEdit();
        repo.commit();
      },
      args: ['push', '-q', 'origin', 'work'],
    },
  };
  for (const [name, { before, args }] of Object.entries(operations)) {
    const times = await bench.compare({
      'with hooks': { before, run: () => repo.git(...args) },
      without: { before, run: () => repo.git(...args, '--no-verify') },
      'node -e 0': () => repo.bareNode(),
    });
    bench.report({
      name: `added to a ${name} of verified content, 1,000 files`,
      value: (times['with hooks'] - times.without) / times['node -e 0'],
      unit: 'x node',
      atMost: 8,
      detail: describeTimes(times),
    });
  }
}
