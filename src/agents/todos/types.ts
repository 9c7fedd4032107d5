import type { Repo } from '../../system/repo.ts';

export type TodoStatus = 'pending' | 'in_progress' | 'blocked' | 'completed';

/** Deleted and cancelled tasks are left out of a list. */
export interface Todo {
  id: string;
  subject: string;
  status: TodoStatus;
  blockedBy?: string[];
}

export interface Conversation {
  repo: Repo;
  /** `claude`, `codex`, `cursor`, `gemini`, `copilot`, `opencode`, `pi` or `portable`. */
  client: string;
  session: string;
}

/** A finished tool call, with the client's own names and shapes. */
export interface ToolResult {
  tool: string;
  input: unknown;
  /** `tool_response`, or pi's `details`. */
  output?: unknown;
}

/** What a client tells about the end of a turn. Plain data. */
export interface TurnEnd {
  /** The id of the working tree. A change counts as progress. */
  treeId?: string;
  assistantMessage?: string;
  transcriptPath?: string;
  /** The list, in any client's shape, when the client hands it over. */
  list?: unknown;
  aborted?: boolean;
  planMode?: boolean;
  backgroundWork?: boolean;
  /** The model's error, when the turn ended on one. */
  error?: string;
  /** The caller can look again after `TodoDecision.retryInMs`. */
  hasTimer?: boolean;
}

export interface TodoDecision {
  /** Send the agent back with this. It has been counted against the cap. */
  message?: string;
  /** For the user. */
  note?: string;
  /** Only with `hasTimer`: decide again after this long, if the agent is still idle. */
  retryInMs?: number;
  /** As written to the decision log. */
  reason: string;
}
