import type { Forward, HostNetwork } from './host-network.ts';
import {
  deleteRule,
  type Link,
  linkUp,
  newAddress,
  newDefaultRoute,
  newRule,
  newVethPair,
  packetAddress,
  TABLES,
} from './netlink.ts';

const LOOPBACK_INDEX = 1;
// Some kernels put tunnel devices in each new namespace, and they take the low indexes.
const INSIDE: Link = { index: 100, name: 'eth0', mac: Buffer.of(2, 0, 0, 0, 0, 1) };
const RELAY: Link = { index: 101, name: 'relay', mac: Buffer.of(2, 0, 0, 0, 0, 2) };

/** The actions of `assets/sandbox/hold.pl` that set up a sandbox's network. */
export function planNetwork({ address, forwards }: HostNetwork, reachesOutside: boolean): string[][] {
  const loopback = netlink('set up the loopback', linkUp(LOOPBACK_INDEX));
  if (!reachesOutside) return [...loopback, ...netlink('set up the loopback', newAddress(LOOPBACK_INDEX, address))];
  return [
    ...loopback,
    // The relay speaks only IPv4. The loopback keeps its IPv6.
    ['sysctl', 'net/ipv6/conf/default/disable_ipv6', '1'],
    ...netlink(
      'make a veth pair',
      newVethPair(INSIDE, RELAY),
      linkUp(RELAY.index),
      linkUp(INSIDE.index),
      newAddress(INSIDE.index, address),
      newDefaultRoute(INSIDE.index, TABLES.main),
    ),
    ...(forwards.length > 0 ? planForwards(forwards) : []),
    ['relay', packetAddress(RELAY, INSIDE).toString('hex')],
  ];
}

/** Routes these few local ports to the relay too, ahead of the rule that keeps local addresses local. */
function planForwards(forwards: readonly Forward[]): string[][] {
  return [
    ['sysctl', `net/ipv4/conf/${INSIDE.name}/route_localnet`, '1'],
    ['sysctl', `net/ipv4/conf/${INSIDE.name}/accept_local`, '1'],
    ...['all', INSIDE.name].map((name) => ['sysctl', `net/ipv4/conf/${name}/rp_filter`, '0']),
    ...netlink(
      'add routing rules',
      newDefaultRoute(INSIDE.index, TABLES.forwards),
      ...forwards.map((forward) => newRule(1, TABLES.forwards, forward)),
      newRule(2, TABLES.local),
      deleteRule(0, TABLES.local),
    ),
  ];
}

function netlink(purpose: string, ...requests: Buffer[]): string[][] {
  return requests.map((request) => ['netlink', purpose, request.toString('hex')]);
}
