// The requests that `ip` would send to the kernel, as in rtnetlink(7). Both supported processors are little-endian.
import type { Forward } from './host-network.ts';
import { addressBytes, MTU, PROTOCOLS } from './packets.ts';

export interface Link {
  index: number;
  name: string;
  mac: Buffer;
}

export const TABLES = { forwards: 100, main: 254, local: 255 } as const;

const RTM = { newLink: 16, setLink: 19, newAddress: 20, newRoute: 24, newRule: 32, deleteRule: 33 };
const NLM_F = { requestAndAck: 5, create: 0x400 };
const IFF = { up: 1, noArp: 0x80 };
const IFLA = { address: 1, name: 3, mtu: 4, linkInfo: 18, infoKind: 1, infoData: 2, vethPeer: 1 };
const FRA = { destination: 1, priority: 6, protocol: 22, destinationPorts: 24 };
const IFA_LOCAL = 2;
const RTA_OIF = 4;
const AF_INET = 2;
const AF_PACKET = 17;

export function linkUp(index: number): Buffer {
  return request(RTM.setLink, 0, linkHeader(index, IFF.up));
}

/** Without ARP, as the link has only one other end. */
export function newVethPair(first: Link, second: Link): Buffer {
  const describe = ({ index, name, mac }: Link): Buffer[] => [
    linkHeader(index, IFF.noArp),
    attribute(IFLA.name, Buffer.from(`${name}\0`)),
    attribute(IFLA.address, mac),
    attribute(IFLA.mtu, uint32(MTU)),
  ];
  const peer = attribute(IFLA.infoData, attribute(IFLA.vethPeer, ...describe(second)));
  const info = attribute(IFLA.linkInfo, attribute(IFLA.infoKind, Buffer.from('veth')), peer);
  return request(RTM.newLink, NLM_F.create, ...describe(first), info);
}

export function newAddress(index: number, address: string): Buffer {
  const header = Buffer.of(AF_INET, 32, 0, 0);
  return request(RTM.newAddress, NLM_F.create, header, uint32(index), attribute(IFA_LOCAL, addressBytes(address)));
}

export function newDefaultRoute(index: number, table: number): Buffer {
  const [staticOrigin, linkScope, unicast] = [4, 253, 1];
  const header = Buffer.of(AF_INET, 0, 0, 0, table, staticOrigin, linkScope, unicast, 0, 0, 0, 0);
  return request(RTM.newRoute, NLM_F.create, header, attribute(RTA_OIF, uint32(index)));
}

/** Sends packets to `table`: all of them, or those for one server. */
export function newRule(priority: number, table: number, only?: Forward): Buffer {
  const filter = only
    ? [
        attribute(FRA.destination, addressBytes(only.address)),
        attribute(FRA.protocol, Buffer.of(PROTOCOLS[only.protocol])),
        attribute(FRA.destinationPorts, uint16(only.port), uint16(only.port)),
      ]
    : [];
  return request(RTM.newRule, NLM_F.create, ...rule(priority, table, only ? 32 : 0), ...filter);
}

export function deleteRule(priority: number, table: number): Buffer {
  return request(RTM.deleteRule, 0, ...rule(priority, table, 0));
}

/** The `sockaddr_ll` with which a packet socket on `from` exchanges IPv4 packets with `to`. */
export function packetAddress(from: Link, to: Link): Buffer {
  const ipv4 = Buffer.of(8, 0);
  return Buffer.concat([uint16(AF_PACKET), ipv4, uint32(from.index), Buffer.of(0, 0, 0, to.mac.length), to.mac], 20);
}

function rule(priority: number, table: number, prefixLength: number): Buffer[] {
  const toTable = 1;
  return [
    Buffer.of(AF_INET, prefixLength, 0, 0, table, 0, 0, toTable),
    uint32(0),
    attribute(FRA.priority, uint32(priority)),
  ];
}

function linkHeader(index: number, flags: number): Buffer {
  return Buffer.concat([0, index, flags, flags].map(uint32));
}

function request(type: number, flags: number, ...parts: Buffer[]): Buffer {
  const body = Buffer.concat(parts);
  return Buffer.concat([
    uint32(16 + body.length),
    uint16(type),
    uint16(NLM_F.requestAndAck | flags),
    Buffer.alloc(8),
    body,
  ]);
}

function attribute(type: number, ...parts: Buffer[]): Buffer {
  const value = Buffer.concat(parts);
  return Buffer.concat([uint16(4 + value.length), uint16(type), value, Buffer.alloc(-value.length & 3)]);
}

function uint16(value: number): Buffer {
  return Buffer.from(Uint16Array.of(value).buffer);
}

function uint32(value: number): Buffer {
  return Buffer.from(Uint32Array.of(value).buffer);
}
