import { readFileSync } from 'node:fs';
import { isIPv4 } from 'node:net';
import { networkInterfaces } from 'node:os';
import { attempt } from '../../../system/attempt.ts';

export interface Endpoint {
  address: string;
  port: number;
}

/** A server on the host itself, without which the outside is out of reach. */
export interface Forward extends Endpoint {
  protocol: 'tcp' | 'udp';
  /** What the host connects to for it. */
  host: string;
}

export interface HostNetwork {
  /** The sandbox takes it as its own, so that the machine's name leads to the sandbox. */
  address: string;
  /** Every IPv4 address of the host. */
  addresses: string[];
  forwards: Forward[];
}

/** For a host that has none. */
const SPARE_ADDRESS = '10.0.2.15';
const DNS_PORT = 53;
const PROXY_PORTS: Record<string, number> = { 'http:': 80, 'https:': 443 };
const SOCKS_PORT = 1080;

export function readHostNetwork(): HostNetwork {
  const read = (path: string): string => attempt(() => readFileSync(path, 'utf8')) ?? '';
  const interfaces = Object.entries(attempt(networkInterfaces) ?? {}).flatMap(([name, all = []]) =>
    all.filter(({ family }) => family === 'IPv4').map(({ address }) => ({ name, address })),
  );
  const defaultInterface = /^(\S+)\t0{8}\t/m.exec(read('/proc/net/route'))?.[1];
  const addresses = interfaces.map(({ address }) => address);
  return {
    address: interfaces.find(({ name }) => name === defaultInterface)?.address ?? SPARE_ADDRESS,
    addresses,
    forwards: [...resolvers(read('/etc/resolv.conf')), ...proxies(process.env)].filter(({ address }) =>
      isOnHost(address, addresses),
    ),
  };
}

/** Whether a connection from the host to `address` would stay on the host. */
export function isOnHost(address: string, addresses: readonly string[]): boolean {
  return /^(127|0)\./.test(address) || addresses.includes(address);
}

export function resolvers(resolvConf: string): Forward[] {
  const named: string[] = resolvConf.match(/(?<=^nameserver[ \t]+)[^\s#;]+/gm) ?? ['127.0.0.1'];
  return named
    .filter((address) => isIPv4(address))
    .flatMap((address) =>
      (['udp', 'tcp'] as const).map((protocol) => ({ protocol, address, port: DNS_PORT, host: address })),
    );
}

export function proxies(env: NodeJS.ProcessEnv): Forward[] {
  return Object.entries(env).flatMap(([name, value = '']): Forward[] => {
    if (!/^(https?|all)_proxy$/i.test(name)) return [];
    const url = attempt(() => new URL(value.includes('://') ? value : `http://${value}`));
    if (!url) return [];
    const address = ['localhost', '0.0.0.0'].includes(url.hostname) ? '127.0.0.1' : url.hostname;
    const port = Number(url.port) || (PROXY_PORTS[url.protocol] ?? SOCKS_PORT);
    return isIPv4(address) ? [{ protocol: 'tcp', address, port, host: url.hostname }] : [];
  });
}
