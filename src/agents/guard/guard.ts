import type { GuardContext, GuardDecision, ToolCall } from './tool-call.ts';

export async function guardToolCall(_call: ToolCall, _context: GuardContext): Promise<GuardDecision> {
  return { action: 'allow' };
}
