// What `init` writes for each client, as data.
import { HOOK_TIMEOUT_SECONDS } from '../../agents/deadline.ts';
import type { AgentEvent, ClientName } from '../../agents/events.ts';
import { HOOKS_FOLDER } from '../edit.ts';
import { OPENCODE_LOADER, PI_LOADER } from './loaders.ts';

export const LAUNCHER_NAME = 'agent';
export const LAUNCHER = `${HOOKS_FOLDER}/${LAUNCHER_NAME}`;

interface ClientFacts {
  title: string;
  path: string;
  /** Paths whose presence shows that the repository is used with this client. */
  signs: string[];
  programs: string[];
  /** What the user must do before the client runs a project's hooks. */
  trustStep: string;
}

export interface SettingsWiring extends ClientFacts {
  /** Keys that the file needs beside `hooks`. */
  required?: Record<string, unknown>;
  /** Our entry in each event's list. */
  hooks: Record<string, object>;
}

export interface LoaderWiring extends ClientFacts {
  loader: string;
}

type EventType = AgentEvent['type'];

const GIT_ROOT = '$(git rev-parse --show-toplevel)';
const NO_LAUNCHER = `agentguard did not run: ${LAUNCHER} is missing.`;

/** Exits 0 even without the launcher, as in a worktree of an older branch. */
function command(client: ClientName, event: EventType, root: string): string {
  const note = client === 'copilot' ? { type: 'progress', message: NO_LAUNCHER } : { systemMessage: NO_LAUNCHER };
  const fallback = event === 'turn-end' && client !== 'cursor' ? JSON.stringify(note) : '{}';
  return `sh "${root}/${LAUNCHER}" ${client} ${event} || echo '${fallback}'`;
}

const seconds = (event: EventType): number => HOOK_TIMEOUT_SECONDS[event === 'turn-end' ? 'turnEnd' : 'usual'];

function group(client: ClientName, event: EventType, matcher?: string): object {
  // Claude Code runs a hook wherever the agent has changed to, which may be outside the repository.
  const root = client === 'claude' ? `\${CLAUDE_PROJECT_DIR:-${GIT_ROOT}}` : GIT_ROOT;
  const timeout = seconds(event) * (client === 'gemini' ? 1000 : 1);
  // Gemini lists a hook by its name, or else by its whole command.
  const name = client === 'gemini' && { name: `agentguard-${event}` };
  const hook = { ...name, type: 'command', command: command(client, event, root), timeout };
  return { ...(matcher && { matcher }), hooks: [hook] };
}

function copilotHook(event: EventType): object {
  return { type: 'command', bash: command('copilot', event, GIT_ROOT), timeoutSec: seconds(event) };
}

function cursorHook(event: EventType, options?: object): object {
  return { command: command('cursor', event, GIT_ROOT), timeout: seconds(event), ...options };
}

export const WIRINGS: Record<ClientName, SettingsWiring | LoaderWiring> = {
  claude: {
    title: 'Claude Code',
    path: '.claude/settings.json',
    signs: ['.claude', 'CLAUDE.md'],
    programs: ['claude'],
    trustStep:
      "Start `claude` in the repository's root, not in a subfolder, and accept its dialog to trust the folder.",
    hooks: {
      UserPromptSubmit: group('claude', 'turn-start'),
      PreToolUse: group('claude', 'before-tool', 'Bash|PowerShell|Write|Edit|MultiEdit|NotebookEdit'),
      PostToolUse: group('claude', 'after-tool', 'TaskCreate|TaskUpdate|TodoWrite'),
      Stop: group('claude', 'turn-end'),
    },
  },
  codex: {
    title: 'Codex',
    path: '.codex/hooks.json',
    signs: ['.codex'],
    programs: ['codex'],
    trustStep: 'Start `codex` here, trust the project, then review the hooks in `/hooks`. It skips them until then.',
    hooks: {
      UserPromptSubmit: group('codex', 'turn-start'),
      PreToolUse: group('codex', 'before-tool', 'Bash|apply_patch'),
      PostToolUse: group('codex', 'after-tool', 'update_plan'),
      Stop: group('codex', 'turn-end'),
    },
  },
  cursor: {
    title: 'Cursor',
    path: '.cursor/hooks.json',
    signs: ['.cursor', '.cursorrules'],
    programs: ['cursor', 'cursor-agent'],
    trustStep: "Open the repository's root in Cursor and trust the workspace.",
    required: { version: 1 },
    hooks: {
      beforeSubmitPrompt: cursorHook('turn-start'),
      preToolUse: cursorHook('before-tool', { matcher: 'Shell|Write|Delete' }),
      stop: cursorHook('turn-end'),
    },
  },
  gemini: {
    title: 'Gemini CLI',
    path: '.gemini/settings.json',
    signs: ['.gemini', 'GEMINI.md'],
    programs: ['gemini'],
    trustStep: "Start `gemini` in the repository's root and trust the folder. With --skip-trust it runs no hooks.",
    hooks: {
      BeforeAgent: group('gemini', 'turn-start'),
      BeforeTool: group('gemini', 'before-tool', 'run_shell_command|write_file|replace'),
      AfterTool: group('gemini', 'after-tool', 'write_todos'),
      AfterAgent: group('gemini', 'turn-end'),
    },
  },
  copilot: {
    title: 'Copilot CLI',
    path: '.github/hooks/agentguard.json',
    signs: ['.github/hooks', '.github/copilot-instructions.md', '.github/instructions'],
    programs: ['copilot'],
    trustStep: 'Start `copilot` here and trust the folder. It skips the hooks in silence until then.',
    required: { version: 1 },
    hooks: {
      userPromptSubmitted: copilotHook('turn-start'),
      preToolUse: copilotHook('before-tool'),
      agentStop: copilotHook('turn-end'),
    },
  },
  opencode: {
    title: 'OpenCode',
    path: '.opencode/plugins/agentguard.js',
    signs: ['.opencode', 'opencode.json', 'opencode.jsonc'],
    programs: ['opencode'],
    trustStep: 'Start `opencode` here; it has no trust step. A plain `opencode run` exits before a send-back.',
    loader: OPENCODE_LOADER,
  },
  pi: {
    title: 'pi',
    path: '.pi/extensions/agentguard.ts',
    signs: ['.pi', '.todo-enforcer.json'],
    programs: ['pi'],
    trustStep: "Start `pi` (0.87 or later) in the repository's root and trust the project, or pass --approve.",
    loader: PI_LOADER,
  },
};
