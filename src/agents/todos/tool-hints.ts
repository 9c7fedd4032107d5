const OWN_LIST = 'if it uses `agentguard todo add`';

const TOOL_HINTS: Record<string, string> = {
  claude: 'with CLAUDE_CODE_ENABLE_TODO_TOOLS=1 under "env" in its settings',
  codex: 'with `enabled = true` under [tools.update_plan] in its config.toml',
  gemini: `with a Gemini 2 model, which has write_todos, or ${OWN_LIST}`,
  cursor: OWN_LIST,
  pi: `with an extension that adds the \`todo\` tool, or ${OWN_LIST}`,
};

/** Completes "its todos are followed …". `undefined` when the client has a todo tool by default. */
export function todoToolHint(client: string): string | undefined {
  return TOOL_HINTS[client];
}
