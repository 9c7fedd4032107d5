import type { Config } from '../../config/load.ts';
import type { Conversation, TodoDecision, ToolResult, TurnEnd } from './types.ts';

export const TODO_TOOLS: readonly string[] = [
  'TaskCreate',
  'TaskUpdate',
  'TodoWrite',
  'update_plan',
  'write_todos',
  'todowrite',
  'todo',
];
export function noteUserMessage(_conversation: Conversation, _text: string): void {}
export function noteToolResult(_conversation: Conversation, _result: ToolResult): void {}
export async function decideTodos(
  _conversation: Conversation,
  _config: Config['todos'],
  _turn: TurnEnd,
): Promise<TodoDecision> {
  return { reason: 'there is no list' };
}
