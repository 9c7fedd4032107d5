import { readHostNetwork } from '../network/host-network.ts';
import { planNetwork } from '../network/network-plan.ts';
import type { Confinement, Confiner, Sandbox } from '../sandbox.ts';
import { scriptPath } from '../scripts.ts';
import { type Action, startHolder } from './holder.ts';
import { readHostFiles } from './host-files.ts';
import { mountPointsIn, planMounts } from './mount-plan.ts';

export function namespaceConfiner(perl: string): Confiner {
  return { name: 'Linux namespaces', mounts: true, ownLoopback: true, open: (confinement) => open(perl, confinement) };
}

async function open(perl: string, confinement: Confinement): Promise<Sandbox> {
  const files = readHostFiles(confinement);
  const mounts = planMounts(confinement, files);
  const network = readHostNetwork();
  const plan: Action[] = [
    ...planNetwork(network, confinement.network),
    ...mounts.map(({ kind, at, from, more = [] }) => [kind, at, ...(from === undefined ? [] : [from]), ...more]),
  ];
  const holder = await startHolder(perl, plan, () => {});
  // Whatever locale and Perl settings the step has, they must not affect our script.
  const enter = ['/usr/bin/env', 'PERL_SKIP_LOCALE_INIT=1', perl, '-t', '-C0', scriptPath('enter.pl')];
  return {
    command: (argv, cwd) => [...enter, process.arch, String(holder.pid), cwd, ...argv],
    view: (path) => `/proc/${holder.pid}/root${path}`,
    tmpMountPoints: mountPointsIn(files.tmp, mounts),
    close: () => holder.close(),
  };
}
