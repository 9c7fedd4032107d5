import { spawnSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { proxies, resolvers } from '../../../../src/runner/sandbox/network/host-network.ts';
import { parsePacket } from '../../../../src/runner/sandbox/network/packets.ts';
import { destinationOf } from '../../../../src/runner/sandbox/network/relay.ts';
import { bundled, confinementIn, folderWith, namespaceTest, start } from '../support.ts';

const [HOST, HOST_TOO, OUTSIDE] = ['198.51.100.1', '203.0.113.1', '198.51.100.2'];

// Two network namespaces, joined only to each other: a developer's machine and a server outside.
const WORLD = `
  set -e
  node=$1 servers=$2; shift 2
  mount -t tmpfs none /run
  mount --bind resolv.conf /etc/resolv.conf
  [ ! -e /etc/nsswitch.conf ] || mount --bind nsswitch.conf /etc/nsswitch.conf
  ip netns add outside
  ip link add near type veth peer name far netns outside
  ip address add ${HOST}/24 dev near; ip address add ${HOST_TOO}/24 dev near
  ip link set lo up; ip link set near up; ip route add default via ${OUTSIDE}
  ip -n outside address add ${OUTSIDE}/24 dev far; ip -n outside link set far up; ip -n outside link set lo up
  mkfifo ready
  "$node" "$servers" host > ready & read -r line < ready
  mkfifo ready-too
  ip netns exec outside "$node" "$servers" outside > ready-too & read -r line < ready-too
  "$node" "$@"
`;

async function expectTries(context, network: boolean, expected: Record<string, unknown>) {
  context.skip(spawnSync('ip', ['-V']).status !== 0, 'The test builds its network with ip');
  const at = folderWith({ 'resolv.conf': 'nameserver 127.0.0.53\n', 'nsswitch.conf': 'hosts: files dns\n' });
  const [servers, run, client] = await Promise.all(['servers', 'run', 'client'].map((name) => bundled(at, name)));
  const confinement = JSON.stringify(confinementIn(at, { network, needed: [at(), process.execPath] }));
  const isolated = ['unshare', '-Urmnpf', '--kill-child', '--mount-proc', 'sh', '-c', WORLD, 'world'];
  const argv = [process.execPath, servers, run, confinement, process.execPath, client, ...Object.keys(expected)];
  const env = { PATH: process.env.PATH, HTTPS_PROXY: 'http://localhost:3128' };
  const { stdout, stderr } = await start([...isolated, ...argv], {
    cwd: at(),
    env,
    timeout: 60_000,
    killSignal: 'SIGKILL',
  }).ended;
  expect(stderr).toBe('');
  expect(JSON.parse(stdout)).toEqual(expected);
}

namespaceTest('reaches outside hosts, by the resolver and the proxy on localhost too', (context) =>
  expectTries(context, true, {
    [`read ${OUTSIDE} 5432`]: 'outside',
    [`read ${OUTSIDE} 5433`]: 'ECONNREFUSED',
    [`write ${OUTSIDE} 9`]: 'ECONNRESET',
    [`udp ${OUTSIDE} 7`]: 'ping',
    [`udp ${OUTSIDE} 8`]: 'ECONNREFUSED',
    'fetch registry.test': 'outside',
    'read localhost 3128': 'host',
  }),
);

namespaceTest("keeps the host's own servers out of reach, at each of its addresses", (context) =>
  expectTries(context, true, {
    'read 127.0.0.1 5432': 'ECONNREFUSED',
    'read 127.0.0.53 5432': 'ECONNREFUSED',
    [`read ${HOST} 5432`]: 'ECONNREFUSED',
    [`read ${HOST_TOO} 5432`]: 'ECONNREFUSED',
    'udp 127.0.0.1 7': 'ECONNREFUSED',
    [`udp ${HOST_TOO} 7`]: 'ECONNREFUSED',
    'own 127.0.0.1 5432': 'sandbox',
    [`own ${HOST} 5432`]: 'sandbox',
  }),
);

namespaceTest('carries large, stalled and many streams whole', (context) =>
  expectTries(context, true, {
    [`echo ${OUTSIDE} 0 1 0`]: true,
    [`echo ${OUTSIDE} 40000001 1 700`]: true,
    [`echo ${OUTSIDE} 300001 100 0`]: true,
  }),
);

namespaceTest('fails at once without the network', (context) =>
  expectTries(context, false, {
    [`read ${OUTSIDE} 5432`]: 'ENETUNREACH',
    'read 127.0.0.1 3128': 'ECONNREFUSED',
    'fetch registry.test': 'EAI_AGAIN',
    'own 127.0.0.1 5432': 'sandbox',
  }),
);

test('goes to the host only for a forwarded port', () => {
  const network = { address: HOST, addresses: [HOST], forwards: proxies({ https_proxy: 'localhost:3128' }) };
  const to = (address: string, port: number, protocol: 'tcp' | 'udp' = 'tcp') =>
    destinationOf({ protocol, inside: { address: HOST, port: 1 }, outside: { address, port } }, network);
  expect([to('127.0.0.1', 3128), to(OUTSIDE, 443)]).toEqual(['localhost', OUTSIDE]);
  const refused = [
    to('127.0.0.1', 3128, 'udp'),
    to('127.9.9.9', 3128),
    to('0.0.0.0', 80),
    to(HOST, 80),
    to('224.0.0.1', 80),
  ];
  expect(refused.filter(Boolean)).toEqual([]);
});

test('reads resolvers and proxies, and passes over what is broken', () => {
  const named = resolvers('# nameserver 1.1.1.1\nnameserver ::1\nnameserver\t127.0.0.53 # stub\n');
  expect(named.map(({ address }) => address)).toEqual(['127.0.0.53', '127.0.0.53']);
  expect(resolvers('')[0].address).toBe('127.0.0.1');
  const env = { ALL_PROXY: 'socks5://u:p@127.0.0.2', http_proxy: '', HTTP_PROXY: 'http://[', no_proxy: 'localhost' };
  expect(proxies(env)).toEqual([{ protocol: 'tcp', address: '127.0.0.2', port: 1080, host: '127.0.0.2' }]);
});

test('takes any bytes for a packet without throwing', () => {
  const parses = (bytes: Uint8Array, protocol: number) => {
    Object.assign(bytes, { 6: 0, 7: 0, 9: protocol });
    parsePacket(Buffer.from(bytes));
  };
  const bytes = fc.uint8Array({ maxLength: 90, size: 'max' });
  fc.assert(fc.property(bytes, fc.constantFrom(1, 6, 17), parses), { seed: 8, numRuns: 1000 });
});
