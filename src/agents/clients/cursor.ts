import { byEventName, type CommandAdapter } from './adapter.ts';
import { claude } from './claude.ts';

const ownEvent = byEventName({
  beforeSubmitPrompt: 'turn-start',
  preToolUse: 'before-tool',
  postToolUse: 'after-tool',
  stop: 'turn-end',
});

/** Also answers when Cursor runs the hooks in `.claude/settings.json`. It has no way to show a note. */
export const cursor: CommandAdapter = {
  client: 'cursor',
  projectVariable: 'CURSOR_PROJECT_DIR',
  eventType: (payload) => ownEvent(payload) ?? claude.eventType(payload),
  reply({ refuse, sendBack }, input) {
    if (refuse) return [{ permission: 'deny', agent_message: refuse, user_message: refuse }];
    return [{ updated_input: input, followup_message: sendBack }];
  },
};
