import type { Answer } from '../events.ts';
import { block, byEventName, type CommandAdapter } from './adapter.ts';

export function preToolUse(output: object): object {
  return { hookSpecificOutput: { hookEventName: 'PreToolUse', ...output } };
}

/** Never says "allow", which would skip the user's permission prompt. */
export function claudeDecision(answer: Answer, updatedInput: object | undefined): object | undefined {
  if (answer.refuse) return preToolUse({ permissionDecision: 'deny', permissionDecisionReason: answer.refuse });
  return updatedInput ? preToolUse({ updatedInput }) : block(answer);
}

export const claude: CommandAdapter = {
  client: 'claude',
  projectVariable: 'CLAUDE_PROJECT_DIR',
  eventType: byEventName({
    UserPromptSubmit: 'turn-start',
    PreToolUse: 'before-tool',
    PostToolUse: 'after-tool',
    Stop: 'turn-end',
  }),
  reply: (answer, input) => [{ ...claudeDecision(answer, input), systemMessage: answer.note }],
};
