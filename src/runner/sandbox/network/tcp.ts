import { randomInt } from 'node:crypto';
import { connect, type Socket } from 'node:net';
import { type Flow, MAX_SEGMENT, type Segment, TCP, tcpReply } from './packets.ts';

const WINDOW = 0xffff;
/** The link loses packets only when a queue overflows. */
const RESEND_MS = 200;
const NOTHING: Buffer = Buffer.alloc(0);

/** The answer to a segment that belongs to no connection. */
export function tcpRefusal(flow: Flow, { sequence, acknowledged }: Segment): Buffer {
  const flags = TCP.reset | TCP.ack;
  return tcpReply(flow, { flags, sequence: acknowledged, acknowledged: sequence + 1, window: 0, data: NOTHING });
}

/** Plays the far end of one of the sandbox's TCP connections, and passes its bytes through a socket of the host. */
export class TcpConnection {
  private readonly flow: Flow;
  private readonly deliver: (packet: Buffer) => void;
  private readonly onGone: () => void;
  private readonly socket: Socket;
  private readonly resendTimer = setTimeout(() => this.resend(), RESEND_MS).unref();
  private isGone = false;

  /** The next sequence number that the sandbox should send. */
  private expected: number;
  private offeredWindow = WINDOW;

  /** What the sandbox has not acknowledged. It starts at `sequence`, and a FIN follows once the socket has ended. */
  private outgoing = NOTHING;
  private sequence = randomInt(2 ** 32);
  private inFlight = 0;
  private insideWindow: number;
  private fin: 'not yet' | 'owed' | 'acknowledged' = 'not yet';

  constructor(flow: Flow, syn: Segment, host: string, deliver: (packet: Buffer) => void, onGone: () => void) {
    this.flow = flow;
    this.deliver = deliver;
    this.onGone = onGone;
    this.expected = syn.sequence + 1;
    this.insideWindow = syn.window;
    this.socket = connect({ host, port: flow.outside.port, allowHalfOpen: true, noDelay: true })
      .on('connect', () => this.accept())
      .on('data', (data: Buffer) => {
        this.outgoing = Buffer.concat([this.outgoing, data]);
        this.flush();
      })
      .on('end', () => {
        this.fin = 'owed';
        this.flush();
      })
      .on('error', () => this.reset())
      .on('close', () => this.closeIfDone());
  }

  receive(segment: Segment): void {
    if (segment.flags & TCP.reset) this.close();
    else if (this.socket.connecting) return;
    else if (segment.flags & TCP.syn) this.answerSyn(segment);
    else {
      this.takeData(segment);
      this.takeAcknowledgement(segment);
    }
  }

  close(): void {
    if (this.isGone) return;
    this.isGone = true;
    clearTimeout(this.resendTimer);
    this.socket.destroy();
    this.onGone();
  }

  private accept(): void {
    this.send(TCP.syn, -1);
  }

  /** Either our answer was lost, or the port is in use for a new connection, whose next try will find this one gone. */
  private answerSyn({ sequence }: Segment): void {
    if (distance(sequence, this.expected) === 1) this.accept();
    else this.close();
  }

  private takeData({ sequence, data, flags }: Segment): void {
    const known = distance(sequence, this.expected);
    if (known >= 0 && known <= data.length && !this.socket.writableEnded) {
      if (known < data.length) this.socket.write(data.subarray(known), () => this.reopenWindow());
      this.expected += data.length - known;
      if (flags & TCP.fin) {
        this.socket.end();
        this.expected += 1;
      }
    }
    // Anything but a bare acknowledgement: new data, a repeat, or a probe of our window.
    if (distance(sequence, this.expected) !== 0) this.send(0, this.inFlight);
  }

  private reopenWindow(): void {
    if (!this.isGone && this.offeredWindow < WINDOW / 2) this.send(0, this.inFlight);
  }

  private takeAcknowledgement({ acknowledged, window }: Segment): void {
    const taken = distance(this.sequence, acknowledged);
    if (taken < 0 || taken > this.owed) return;
    if (taken > this.outgoing.length) this.fin = 'acknowledged';
    if (taken > 0) this.resendTimer.refresh();
    this.outgoing = this.outgoing.subarray(taken);
    this.sequence += taken;
    this.inFlight = Math.max(0, this.inFlight - taken);
    this.insideWindow = window;
    this.flush();
    this.closeIfDone();
  }

  /** A FIN counts as one byte. */
  private get owed(): number {
    return this.outgoing.length + (this.fin === 'owed' ? 1 : 0);
  }

  private flush(window = this.insideWindow): void {
    while (this.inFlight < Math.min(this.owed, window)) {
      const data = this.outgoing.subarray(this.inFlight, Math.min(this.inFlight + MAX_SEGMENT, window));
      if (this.inFlight === 0) this.resendTimer.refresh();
      this.send(data.length > 0 ? TCP.push : TCP.fin, this.inFlight, data);
      this.inFlight += data.length || 1;
    }
    if (this.outgoing.length > 2 * WINDOW) this.socket.pause();
    else this.socket.resume();
  }

  /** One byte goes even into a closed window, in case the news of its opening was lost. */
  private resend(): void {
    this.inFlight = 0;
    this.flush(this.insideWindow || 1);
    if (this.insideWindow === 0) this.inFlight = 0;
  }

  private send(flags: number, offset: number, data = NOTHING): void {
    this.offeredWindow = Math.max(0, WINDOW - this.socket.writableLength);
    const numbers = { sequence: this.sequence + offset, acknowledged: this.expected, window: this.offeredWindow };
    this.deliver(tcpReply(this.flow, { flags: flags | TCP.ack, ...numbers, data }));
  }

  private reset(): void {
    this.send(TCP.reset, this.inFlight);
    this.close();
  }

  private closeIfDone(): void {
    if (this.fin === 'acknowledged' && this.socket.destroyed) this.close();
  }
}

/** Sequence numbers wrap around at 32 bits. */
function distance(from: number, to: number): number {
  return (to - from) | 0;
}
