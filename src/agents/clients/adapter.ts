import type { Fields } from '../../system/fields.ts';
import type { AgentEvent, Answer, ClientName } from '../events.ts';

/** A client that runs a command for each event. */
export interface CommandAdapter {
  client: ClientName;
  /** The variable in which the client names the folder that it was started in. */
  projectVariable?: string;
  /** For a client whose payloads have other field names than Claude Code's. */
  inCommonTerms?(payload: Fields): Fields;
  /** `undefined` for an event that is none of ours. */
  eventType(payload: Fields): AgentEvent['type'] | undefined;
  /** The JSON documents to print, one to a line. `input` is the tool's input when its command was rewritten. */
  reply(answer: Answer, input: Fields | undefined): object[];
}

/** For clients that name the event in the payload. */
export function byEventName(names: Record<string, AgentEvent['type']>): CommandAdapter['eventType'] {
  return ({ hook_event_name: name }) =>
    typeof name === 'string' && Object.hasOwn(names, name) ? names[name] : undefined;
}

/** The send-back that every client but Cursor takes. */
export function block({ sendBack }: Answer): object | undefined {
  return sendBack ? { decision: 'block', reason: sendBack } : undefined;
}
