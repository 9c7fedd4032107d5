// pi and OpenCode load agentguard in process. `hook pi` and `hook opencode` answer the same events on stdin.

import { type Fields, fieldsOf } from '../../system/fields.ts';
import { byEventName, type CommandAdapter } from './adapter.ts';
import { customMessage, textOfParts } from './messages.ts';

export const piByCommand: CommandAdapter = {
  client: 'pi',
  inCommonTerms: (event) => ({
    ...event,
    hook_event_name: event.type,
    tool_input: event.input,
    tool_response: event.details,
    status: event.outcome,
  }),
  eventType: byEventName({
    before_agent_start: 'turn-start',
    tool_call: 'before-tool',
    tool_result: 'after-tool',
    agent_before_settle: 'turn-end',
  }),
  reply({ refuse, sendBack, note }, input) {
    if (refuse) return [{ block: true, reason: refuse }];
    return [sendBack ? { entries: [customMessage(sendBack)], continue: true, note } : { input, note }];
  },
};

/** A hook's two arguments come as `input` and `output`, without the hook's name. */
function openCodeHookName({ type, input, output }: Fields): unknown {
  if (type !== undefined || input === undefined) return type;
  if (!('tool' in fieldsOf(input))) return 'chat.message';
  return 'args' in fieldsOf(output) ? 'tool.execute.before' : 'tool.execute.after';
}

export const openCodeByCommand: CommandAdapter = {
  client: 'opencode',
  inCommonTerms(event) {
    const [input, output] = [fieldsOf(event.input ?? event.properties), fieldsOf(event.output)];
    return {
      cwd: event.cwd,
      hook_event_name: openCodeHookName(event),
      session_id: input.sessionID,
      prompt: textOfParts(output.parts),
      tool_name: input.tool,
      tool_input: output.args ?? input.args,
    };
  },
  eventType: byEventName({
    'chat.message': 'turn-start',
    'tool.execute.before': 'before-tool',
    'tool.execute.after': 'after-tool',
    'session.idle': 'turn-end',
  }),
  reply: ({ refuse, sendBack, note }, args) => [{ error: refuse, args, prompt: sendBack, note }],
};
