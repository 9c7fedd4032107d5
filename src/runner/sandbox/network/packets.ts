// IPv4 packets that carry TCP or UDP.

export const PROTOCOLS = { tcp: 6, udp: 17 } as const;

/** Large, since each packet costs a trip through two processes. */
export const MTU = 65_520;

export function addressBytes(address: string): Buffer {
  return Buffer.from(address.split('.').map(Number));
}
