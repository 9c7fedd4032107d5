export { guardToolCall } from '../agents/guard/guard.ts';
export { patchedPaths } from '../agents/guard/patch.ts';
export type {
  GuardConfig,
  GuardContext,
  GuardDecision,
  GuardRule,
  Replacement,
  ToolCall,
} from '../agents/guard/tool-call.ts';
export { decideTodos, noteToolResult, noteUserMessage } from '../agents/todos/events.ts';
export { registerTodoCondition, type TodoCondition } from '../agents/todos/rules.ts';
export type {
  Conversation as TodoConversation,
  Todo,
  TodoContext,
  TodoDecision,
  TodoSnapshot,
  TurnEnd as TodoTurnEnd,
} from '../agents/todos/types.ts';
export { findWeakening } from '../agents/weakening/find.ts';
export type { Weakening, WeakeningKind } from '../agents/weakening/weakening.ts';
export { openRepo, type Repo } from '../system/repo.ts';
export { commitTree } from '../tree/stored.ts';
export type { Tree } from '../tree/tree.ts';
export { workingTree } from '../tree/working.ts';
