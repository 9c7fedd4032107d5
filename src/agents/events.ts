// What the core sees of any client. Adapters translate to and from these.
import type { Repo } from '../system/repo.ts';
import type { ToolCall } from './guard/tool-call.ts';
import type { TodoDecision, ToolResult, TurnEnd } from './todos/types.ts';

export const CLIENTS = ['claude', 'codex', 'cursor', 'gemini', 'copilot', 'opencode', 'pi'] as const;
export type ClientName = (typeof CLIENTS)[number];

export interface Conversation {
  repo: Repo;
  client: ClientName | 'portable';
  /** The client's id for it. Any text. */
  session: string;
}

export interface StartEvent {
  type: 'turn-start';
  prompt: string;
  /** The client says that no person typed the prompt. */
  automatic?: boolean;
}

export interface ToolEvent {
  type: 'before-tool';
  /** Absent for a tool that neither runs commands nor changes files. */
  call?: ToolCall;
  /** The absolute folder that the tool runs in. */
  cwd: string;
}

export interface ResultEvent extends ToolResult {
  type: 'after-tool';
}

export interface BackgroundTask {
  id: string;
  /** A shell command, which may be a server that never ends. */
  isCommand: boolean;
}

/** One delivery of an event. Some clients deliver each event once for every settings file that they read. */
export interface Delivery {
  /** The wiring that it came through. */
  via: string;
  /** When the client called, in epoch milliseconds. */
  calledAt: number;
}

export interface EndEvent extends Omit<TurnEnd, 'treeId' | 'backgroundWork'> {
  type: 'turn-end';
  background?: BackgroundTask[];
  delivery: Delivery;
}

export type AgentEvent = StartEvent | ToolEvent | ResultEvent | EndEvent;

/** The core's answer to any event. Empty means: go on, and say nothing. */
export interface Answer {
  /** Sends the agent back with this text. */
  sendBack?: string;
  /** Refuses the tool call with this reason. */
  refuse?: string;
  /** Runs this shell command in place of the one asked for. */
  rewrite?: string;
  /** For the user. */
  note?: string;
  /** The todo list's part in a turn's end, for an adapter that has a timer. */
  todos?: TodoDecision;
}

const TAG = '[agentguard]';

/** Every send-back is tagged, because some clients hand it back to us as if the user had typed it. */
export function tagged(text: string): string {
  return text.startsWith(TAG) ? text : `${TAG} ${text}`;
}

/** A prompt that no person typed: our own send-back, or the notice that background work has ended. */
export function isAutomaticPrompt(prompt: string): boolean {
  const start = prompt.trimStart();
  // A client joins the reasons of several hooks, so ours may start a later line.
  return `\n${start}`.includes(`\n${TAG} `) || /^<(?:task|system|subagent)[_-]notification>/.test(start);
}
