// IPv4 packets that carry TCP or UDP.
import type { Endpoint } from './host-network.ts';

export const PROTOCOLS = { icmp: 1, tcp: 6, udp: 17 } as const;
export const TCP = { fin: 1, syn: 2, reset: 4, push: 8, ack: 16 } as const;

/** Large, since each packet costs a trip through two processes, but a few must fit in TCP's unscaled window. */
export const MTU = 16_384;

const IP_HEADER = 20;
const TCP_HEADER = 20;
const UDP_HEADER = 8;

export const MAX_SEGMENT = MTU - IP_HEADER - TCP_HEADER;

/** The two ends of a conversation that the sandbox began. */
export interface Flow {
  protocol: 'tcp' | 'udp';
  inside: Endpoint;
  outside: Endpoint;
}

export interface Segment {
  flags: number;
  sequence: number;
  acknowledged: number;
  window: number;
  data: Buffer;
}

export type Packet = Flow & ({ protocol: 'tcp'; segment: Segment } | { protocol: 'udp'; data: Buffer });

export function addressBytes(address: string): Buffer {
  return Buffer.from(address.split('.').map(Number));
}

/** A packet from the sandbox, unless it is a fragment or of another protocol. The kernel leaves out its checksums. */
export function parsePacket(bytes: Buffer): Packet | undefined {
  if (bytes.length < IP_HEADER || bytes.readUInt16BE(6) & 0x3fff) return undefined;
  const body = bytes.subarray((bytes.readUInt8(0) & 15) * 4);
  if (body.length < UDP_HEADER) return undefined;
  const inside = { address: bytes.subarray(12, 16).join('.'), port: body.readUInt16BE(0) };
  const outside = { address: bytes.subarray(16, 20).join('.'), port: body.readUInt16BE(2) };
  if (outside.port === 0) return undefined;
  if (bytes[9] === PROTOCOLS.udp) return { protocol: 'udp', inside, outside, data: body.subarray(UDP_HEADER) };
  if (bytes[9] !== PROTOCOLS.tcp || body.length < TCP_HEADER) return undefined;
  const segment = {
    sequence: body.readUInt32BE(4),
    acknowledged: body.readUInt32BE(8),
    flags: body.readUInt8(13),
    window: body.readUInt16BE(14),
    data: body.subarray((body.readUInt8(12) >> 4) * 4),
  };
  return { protocol: 'tcp', inside, outside, segment };
}

export function tcpReply(flow: Flow, { flags, sequence, acknowledged, window, data }: Segment): Buffer {
  const options = flags & TCP.syn ? [2, 4, MAX_SEGMENT >> 8, MAX_SEGMENT & 255] : [];
  const header = Buffer.concat([portsHeader(flow, TCP_HEADER), Buffer.from(options)]);
  header.writeUInt32BE(sequence >>> 0, 4);
  header.writeUInt32BE(acknowledged >>> 0, 8);
  header.writeUInt8((header.length / 4) << 4, 12);
  header.writeUInt8(flags, 13);
  header.writeUInt16BE(window, 14);
  const packet = ipReply(flow, PROTOCOLS.tcp, header, data);
  // The sum also covers the addresses, which end the IP header, the protocol and the length.
  packet.writeUInt16BE(checksum(packet.subarray(12), PROTOCOLS.tcp + packet.length - IP_HEADER), IP_HEADER + 16);
  return packet;
}

/** Without the checksum, which UDP may leave out. */
export function udpReply(flow: Flow, data: Buffer): Buffer {
  const header = portsHeader(flow, UDP_HEADER);
  header.writeUInt16BE(UDP_HEADER + data.length, 4);
  return ipReply(flow, PROTOCOLS.udp, header, data);
}

/** ICMP's "port unreachable", which quotes the headers of the datagram that failed. */
export function udpRefusal(flow: Flow): Buffer {
  const failed = udpReply({ ...flow, inside: flow.outside, outside: flow.inside }, Buffer.alloc(0));
  const message = Buffer.concat([Buffer.of(3, 3, 0, 0, 0, 0, 0, 0), failed]);
  message.writeUInt16BE(checksum(message), 2);
  return ipReply(flow, PROTOCOLS.icmp, message);
}

function portsHeader({ inside, outside }: Flow, size: number): Buffer {
  const header = Buffer.alloc(size);
  header.writeUInt16BE(outside.port, 0);
  header.writeUInt16BE(inside.port, 2);
  return header;
}

function ipReply({ inside, outside }: Flow, protocol: number, ...body: Buffer[]): Buffer {
  const [versionAndLength, timeToLive] = [0x45, 64];
  const start = Buffer.of(versionAndLength, 0, 0, 0, 0, 0, 0, 0, timeToLive, protocol, 0, 0);
  const packet = Buffer.concat([start, addressBytes(outside.address), addressBytes(inside.address), ...body]);
  packet.writeUInt16BE(packet.length, 2);
  packet.writeUInt16BE(checksum(packet.subarray(0, IP_HEADER)), 10);
  return packet;
}

function checksum(bytes: Buffer, start = 0): number {
  let sum = start;
  for (let at = 0; at < bytes.length; at += 2) sum += ((bytes[at] ?? 0) << 8) | (bytes[at + 1] ?? 0);
  while (sum > 0xffff) sum = (sum & 0xffff) + (sum >>> 16);
  return sum ^ 0xffff;
}
