import { block, byEventName, type CommandAdapter } from './adapter.ts';

export const gemini: CommandAdapter = {
  client: 'gemini',
  projectVariable: 'GEMINI_PROJECT_DIR',
  eventType: byEventName({
    BeforeAgent: 'turn-start',
    BeforeTool: 'before-tool',
    AfterTool: 'after-tool',
    AfterAgent: 'turn-end',
  }),
  reply(answer, input) {
    if (answer.refuse) return [{ decision: 'deny', reason: answer.refuse }];
    return [input ? { hookSpecificOutput: { tool_input: input } } : { ...block(answer), systemMessage: answer.note }];
  },
};
