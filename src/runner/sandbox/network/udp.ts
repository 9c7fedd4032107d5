import { createSocket } from 'node:dgram';
import { type Flow, udpRefusal, udpReply } from './packets.ts';

const IDLE_MS = 60_000;

export interface UdpExchange {
  send(data: Buffer): void;
  close(): void;
}

/** Passes the datagrams of one flow through a socket of the host, until it falls silent or fails. */
export function openUdp(flow: Flow, host: string, deliver: (packet: Buffer) => void, onGone: () => void): UdpExchange {
  const socket = createSocket('udp4');
  let isGone = false;
  const close = (): void => {
    if (isGone) return;
    isGone = true;
    clearTimeout(idle);
    socket.close();
    onGone();
  };
  const refuseOn = (error: Error | null): void => {
    if (!error) return;
    deliver(udpRefusal(flow));
    close();
  };
  const idle = setTimeout(close, IDLE_MS).unref();
  const connected = new Promise((resolve) => socket.once('connect', resolve));
  socket.on('error', refuseOn).on('message', (data) => {
    idle.refresh();
    deliver(udpReply(flow, data));
  });
  socket.connect(flow.outside.port, host);
  return {
    send(data) {
      idle.refresh();
      void connected.then(() => isGone || socket.send(data, refuseOn));
    },
    close,
  };
}
