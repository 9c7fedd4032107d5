import type { Answer } from '../events.ts';
import { block, type CommandAdapter } from './adapter.ts';
import { claude, claudeDecision } from './claude.ts';

function withNote({ note }: Answer, decision: object = {}): object[] {
  return note ? [{ type: 'progress', message: note }, decision] : [decision];
}

export const copilot: CommandAdapter = {
  client: 'copilot',
  projectVariable: 'COPILOT_PROJECT_DIR',
  // Its payloads name no event.
  eventType(payload) {
    if ('toolName' in payload) return 'toolResult' in payload ? 'after-tool' : 'before-tool';
    if ('stopReason' in payload) return 'turn-end';
    return 'prompt' in payload ? 'turn-start' : undefined;
  },
  reply(answer, modifiedArgs) {
    if (answer.refuse) return [{ permissionDecision: 'deny', permissionDecisionReason: answer.refuse }];
    return withNote(answer, modifiedArgs ? { modifiedArgs } : block(answer));
  },
};

/** Copilot running the hooks in `.claude/settings.json`. */
export const copilotAsClaude: CommandAdapter = {
  ...copilot,
  projectVariable: claude.projectVariable,
  eventType: claude.eventType,
  reply: (answer, input) => withNote(answer, claudeDecision(answer, input)),
};
