// What the core sees of any client. Adapters translate to and from these.

export const CLIENTS = ['claude', 'codex', 'cursor', 'gemini', 'copilot', 'opencode', 'pi'] as const;
export type Client = (typeof CLIENTS)[number];

export interface Conversation {
  client: Client | 'portable';
  /** The client's id for it. Any text. */
  session: string;
}

export interface TextEdit {
  oldText: string;
  newText: string;
  /** Every occurrence is replaced. */
  all?: boolean;
}

/** A tool call that can run a command or change a file. A `path` is absolute, or relative to `cwd`. */
export type ToolAction = { /** Absolute. */ cwd: string } & (
  | { kind: 'shell'; command: string }
  /** `content` is absent when the client does not show it. */
  | { kind: 'write'; path: string; content?: string }
  /** `edits` is empty when the client does not show them. */
  | { kind: 'edit'; path: string; edits: TextEdit[] }
  | { kind: 'delete'; path: string }
  /** `*** Begin Patch` text, or a unified diff. */
  | { kind: 'patch'; patch: string }
);

export type ToolVerdict =
  { verdict: 'allow' } | { verdict: 'refuse'; reason: string } | { verdict: 'rewrite'; command: string };

export interface TurnStart {
  type: 'turn-start';
  prompt: string;
}

export interface BeforeTool {
  type: 'before-tool';
  /** Absent for a tool that neither runs commands nor changes files. */
  action?: ToolAction;
}

/** A finished call, in the client's own names and shapes. Only todo tools are wired to it. */
export interface AfterTool {
  type: 'after-tool';
  tool: string;
  input: unknown;
  /** `tool_response`, pi's `details`, and the like. */
  result: unknown;
}

export interface TurnEnd {
  type: 'turn-end';
  /** The user stopped the turn. */
  aborted?: boolean;
  /** The model's error, where the client shows it. */
  error?: string;
  planMode?: boolean;
  backgroundWork?: boolean;
  /** The agent's last reply. */
  lastMessage?: string;
  transcriptPath?: string;
  /** The client's own list, unparsed, where the adapter can ask for it: OpenCode's items, or pi's last `details`. */
  todos?: unknown;
  /** The client says that this stop follows a send-back. Only `true` can be relied on. */
  afterSendBack?: boolean;
  /** The adapter can look again later, so a cooldown may put a continuation off. */
  hasTimer?: boolean;
}

export type AgentEvent = TurnStart | BeforeTool | AfterTool | TurnEnd;

/** One part's say at the end of a turn. The core joins them into one message and one note. */
export interface TurnVerdict {
  /** Sends the agent back with this text. */
  sendBack?: string;
  /** For the user. */
  note?: string;
}

/** The core's answer to any event. Empty means: go on, and say nothing. */
export interface Answer extends TurnVerdict {
  /** Refuses the tool call with this reason. */
  refuse?: string;
  /** Runs this shell command in place of the one asked for. */
  rewrite?: string;
}

/** Starts every send-back, because some clients hand it back to us as if the user had typed it. */
export const OWN_TAG = '[agentguard]';

/** A prompt that no person typed: our own send-back, or the notice that background work has ended. */
export function isAutomaticPrompt(prompt: string): boolean {
  return /^\s*(?:\[agentguard\]|<task-notification>|<system[_-]notification>|<subagent_notification>)/.test(prompt);
}
