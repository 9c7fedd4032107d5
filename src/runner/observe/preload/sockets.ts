import net from 'node:net';
import type { Loose, Tracer } from './tracer.ts';

/** A server that the step did not start, such as a lint daemon or a dev server, may read files on its behalf. */
export function watchSockets(tracer: Tracer): void {
  tracer.before(net.Socket.prototype, 'connect', ([first]) => {
    const target = Array.isArray(first) ? first[0] : first;
    tracer.note('connect', String(typeof target === 'object' ? target.path || target.port : target));
  });
  // Servers announce themselves through `emit`; a listener of ours would show in `listenerCount`.
  Object.defineProperty(net.Server.prototype, 'emit', {
    value: function emit(this: net.Server, ...args: unknown[]): boolean {
      if (args[0] === 'listening') {
        const address: Loose = tracer.aside(() => this.address());
        tracer.note('listen', String(address?.port ?? address));
      }
      return Object.getPrototypeOf(net.Server.prototype).emit.apply(this, args);
    },
    writable: true,
    configurable: true,
  });
}
