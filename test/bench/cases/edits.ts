// A full `verify` on real repositories, against the peers: cold, then after each kind of edit.
import { appendFileSync } from 'node:fs';
import { basename } from 'node:path';
import type { Bench } from '../support/bench.ts';
import { copyCheckout } from '../support/checkout.ts';
import { reportLead, setUpTools, type Tool } from '../support/peers.ts';
import type { Workspace } from '../support/workspace.ts';

/** The source file that the most recent commits changed most often. */
function busiestSource(workspace: Workspace) {
  const counts = new Map<string, number>();
  const present = new Set(workspace.git('ls-files').split('\n'));
  for (const path of workspace.git('log', '-200', '--format=', '--name-only').split('\n')) {
    if (/(^|\/)src\/.*\.ts$/.test(path) && !/\.test\./.test(path) && present.has(path)) {
      counts.set(path, (counts.get(path) ?? 0) + 1);
    }
  }
  return [...counts].sort((a, b) => b[1] - a[1])[0][0];
}

export default async function (bench: Bench) {
  if (bench.options.checkouts.length === 0) bench.skip('edits', 'needs --checkout');
  for (const checkout of bench.options.checkouts) {
    const tools = setUpTools(bench, () => copyCheckout(bench, checkout));
    const source = busiestSource(tools[0].workspace);
    const measure = async (
      name: string,
      {
        edit = (_workspace: Workspace, _round: number) => {},
        run = (tool: Tool) => tool.verify(),
        repeats = bench.options.slowRepeats,
      },
      atLeast?: number,
    ) => {
      const label = `${basename(checkout)}: ${name}`;
      const wrong = new Map<string, string>();
      const attempt = (tool: Tool) => {
        try {
          run(tool);
        } catch (error) {
          wrong.set(tool.name, (error as Error).message);
        }
      };
      const contenders = tools.map((tool) => [
        tool.name,
        { before: (round: number) => edit(tool.workspace, round), run: () => attempt(tool) },
      ]);
      const times = await bench.compare(Object.fromEntries(contenders), { repeats, warmUps: 0 });
      // A wrong verdict has no time. All may give one: not every CI catches a type error.
      if (wrong.size === tools.length && tools.length > 1)
        return bench.skip(label, 'no tool gave the expected verdict');
      if (wrong.has('agentguard')) throw new Error(wrong.get('agentguard'));
      for (const [peer, message] of wrong) {
        bench.skip(`${label}, ${peer}`, bench.options.verbose ? message : message.split('\n')[0]);
        delete times[peer];
      }
      reportLead(bench, label, times, atLeast);
    };
    const append = (path: string, text: (round: number) => string) => (workspace: Workspace, round: number) =>
      appendFileSync(workspace.path(path), text(round));

    await measure('cold', { repeats: 1 }, 1);
    await measure('nothing changed', { repeats: 3 });
    const page = tools[0].workspace.git('ls-files', 'docs/*.md').split('\n')[0] || 'README.md';
    await measure(
      `docs edit (${basename(page)})`,
      { edit: append(page, (round) => `\nEdit ${round}.\n`), repeats: 3 },
      4,
    );
    await measure(`source edit (${source})`, { edit: append(source, (round) => `// Edit ${round}.\n`) });

    // Each is well formatted, so that the quickest check does not catch it.
    const good = tools[0].workspace.read(source);
    const end = /;$/m.test(good) ? ';\n' : '\n';
    const breaks = { 'a type error': 'export const broken: string = 1', 'a failing test': 'JSON.parse(String())' };
    for (const [kind, code] of Object.entries(breaks)) {
      const edit = (workspace: Workspace, round: number) =>
        workspace.write({ [source]: `${good}// Break ${round}.\n${code}${end}` });
      const run = (tool: Tool) => tool.verify({ failFast: true, expect: 'failure' });
      await measure(`first failure, ${kind}`, { edit, run }, 2);
    }
    bench.cleanUp();
  }
}
