// Runs in the sandbox, and prints what came of each try that its arguments name.
import { createHash } from 'node:crypto';
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { buffer, text } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';

const tries = {
  read: (host, port) => text(connect(port, host)),
  write: (host, port) => text(connect(port, host).end('x')),
  fetch: async (host) => (await fetch(`http://${host}/`)).text(),
  async own(host, port) {
    const server = createServer((socket) => socket.end('sandbox'));
    await once(server.listen(port, '0.0.0.0'), 'listening');
    return tries.read(host, port).finally(() => server.close());
  },
  async udp(host, port) {
    const socket = createSocket('udp4').unref();
    socket.connect(port, host, () => socket.send('ping'));
    return String(
      await once(socket.ref(), 'message')
        .then(([message]) => message)
        .finally(() => socket.close()),
    );
  },
  /** Whether the bytes come back whole on each connection, also when nothing is read at first. */
  async echo(host, size, connections, pause) {
    const sent = createHash('shake128', { outputLength: size }).update('seed').digest();
    const echoes = Array.from({ length: connections }, async () => {
      const socket = connect(7, host).end(sent);
      await setTimeout(pause);
      return sent.equals(await buffer(socket));
    });
    return (await Promise.all(echoes)).every(Boolean);
  },
};

const results = {};
for (const each of process.argv.slice(2)) {
  const [kind, host, ...numbers] = each.split(' ');
  results[each] = await tries[kind](host, ...numbers.map(Number)).catch((error) => error.cause?.code ?? error.code);
}
console.log(JSON.stringify(results));
