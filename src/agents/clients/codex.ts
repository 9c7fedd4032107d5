import type { CommandAdapter } from './adapter.ts';
import { claude, preToolUse } from './claude.ts';

/** Claude Code's protocol, but a rewrite needs "allow", which here leaves the permission prompt in place. */
export const codex: CommandAdapter = {
  client: 'codex',
  eventType: claude.eventType,
  reply: (answer, updatedInput) =>
    updatedInput ? [preToolUse({ permissionDecision: 'allow', updatedInput })] : claude.reply(answer, undefined),
};
