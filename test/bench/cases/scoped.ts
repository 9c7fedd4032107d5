// `verify --changed` after a one-file edit, against turbo with hand-tuned inputs: the median over ten files.
import { basename } from 'node:path';
import type { Bench } from '../support/bench.ts';
import { copyCheckout } from '../support/checkout.ts';
import { reportLead, setUpTools, type Tool } from '../support/peers.ts';
import { sourceFiles, spread } from '../support/sources.ts';

const FILES = 10;

export default async function (bench: Bench) {
  if (bench.options.checkouts.length === 0) bench.skip('scoped', 'needs --checkout');
  for (const checkout of bench.options.checkouts) {
    const tools = setUpTools(bench, () => copyCheckout(bench, checkout), ['turbo']);
    const files = spread(sourceFiles(tools[0].workspace), FILES);
    for (const tool of tools) tool.verify();

    const contender = (tool: Tool) => ({
      before(round: number) {
        const { workspace } = tool;
        if (round > 0) workspace.git('restore', '--', files[round - 1]);
        workspace.write({ [files[round]]: `${workspace.read(files[round])}// Edit ${round}.\n` });
      },
      run: () => (tool.name === 'agentguard' ? tool.workspace.cli(['verify', '--changed']) : tool.verify()),
    });
    const contenders = Object.fromEntries(tools.map((tool) => [tool.name, contender(tool)]));
    const times = await bench.compare(contenders, { repeats: FILES, warmUps: 0 });
    reportLead(bench, `${basename(checkout)}: --changed after a one-file edit`, times, 2);
    bench.cleanUp();
  }
}
