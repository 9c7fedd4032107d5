// Servers for the network tests. Each answers with the name that it is given.
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { createServer } from 'node:net';

const [name] = process.argv.slice(2);
const tcp = (port: number, serve) =>
  createServer({ allowHalfOpen: true }, (socket) => serve(socket.on('error', () => {}))).listen(port, '0.0.0.0');

function udp(address: string, port: number, answer: (message: Buffer) => Buffer) {
  const socket = createSocket('udp4');
  return socket
    .on('message', (message, from) => socket.send(answer(message), from.port, from.address))
    .bind(port, address);
}

/** Every name is 198.51.100.2. */
function resolve(query: Buffer) {
  const question = query.subarray(12, query.indexOf(0, 12) + 5);
  const record = question.at(-3) === 1 ? [192, 12, 0, 1, 0, 1, 0, 0, 0, 0, 0, 4, 198, 51, 100, 2] : [];
  const header = [query[0], query[1], 0x81, 0x80, 0, 1, 0, record.length ? 1 : 0, 0, 0, 0, 0];
  return Buffer.from([...header, ...question, ...record]);
}

const servers = [
  tcp(7, (socket) => socket.pipe(socket)),
  tcp(9, (socket) => socket.once('data', () => socket.resetAndDestroy())),
  tcp(80, (socket) => socket.once('data', () => socket.end(`HTTP/1.0 200 OK\r\n\r\n${name}`))),
  tcp(3128, (socket) => socket.end(name)),
  tcp(5432, (socket) => socket.end(name)),
  udp('0.0.0.0', 7, (message) => message),
  udp('127.0.0.53', 53, resolve),
];
await Promise.all(servers.map((server) => once(server, 'listening')));
console.log('listening');
