import net from 'node:net';
import type { Loose, Tracer } from './tracer.ts';

/** A server that the step did not start, such as a lint daemon or a dev server, may read files on its behalf. */
export function watchSockets(tracer: Tracer): void {
  const targets = new WeakMap<net.Socket, string>();
  tracer.before(net.Socket.prototype, 'connect', ([first], socket) => {
    const target = Array.isArray(first) ? first[0] : first;
    targets.set(socket, String(typeof target === 'object' ? target.path || target.port : target));
  });
  onEvent(net.Socket.prototype, 'connect', (socket) => {
    const target = targets.get(socket);
    if (target !== undefined) tracer.note('connect', target);
  });
  onEvent(net.Server.prototype, 'listening', (server) => {
    const address: Loose = tracer.aside(() => server.address());
    tracer.note('listen', String(address?.port ?? address));
  });
}

/** Goes through `emit`, as a listener of ours would show in `listenerCount`. */
function onEvent<Emitter extends object>(prototype: Emitter, name: string, look: (emitter: Emitter) => void): void {
  Object.defineProperty(prototype, 'emit', {
    value: function emit(this: Emitter, ...args: unknown[]): boolean {
      if (args[0] === name) look(this);
      return Object.getPrototypeOf(prototype).emit.apply(this, args);
    },
    writable: true,
    configurable: true,
  });
}
