// One call of a command hook: the client's payload in, the lines to print out.
import { resolve } from 'node:path';
import { type Fields, fieldsOf, listOf, textOf } from '../../system/fields.ts';
import { Problem } from '../../system/problem.ts';
import { failedOpen, isDisabled, respond } from '../core.ts';
import type { AgentEvent, Answer, BackgroundTask, Delivery } from '../events.ts';
import type { CommandAdapter } from './adapter.ts';
import { openCodeByCommand, piByCommand } from './by-command.ts';
import { claude } from './claude.ts';
import { codex } from './codex.ts';
import { copilot, copilotAsClaude } from './copilot.ts';
import { cursor } from './cursor.ts';
import { gemini } from './gemini.ts';
import { rewrittenInput, toolEvent } from './tools.ts';
import { worktreeOf } from './worktree.ts';

export const COMMAND_ADAPTERS: readonly CommandAdapter[] = [
  claude,
  codex,
  cursor,
  gemini,
  copilot,
  openCodeByCommand,
  piByCommand,
];

export interface HookOutput {
  documents: object[];
  note?: string;
}

/** Copilot and Cursor run Claude Code's hooks too, and set its variables, so only the payload tells who calls. */
function callerOf(wired: CommandAdapter, payload: Fields): CommandAdapter {
  if (wired !== claude && wired !== copilot) return wired;
  if ('cursor_version' in payload || 'conversation_id' in payload) return cursor;
  if (!('hook_event_name' in payload)) return 'sessionId' in payload ? copilot : wired;
  return wired === copilot || ('timestamp' in payload && !('permission_mode' in payload)) ? copilotAsClaude : claude;
}

export async function answerCommandHook(
  wired: CommandAdapter,
  readPayload: () => Promise<Fields>,
  calledAt: number,
): Promise<HookOutput> {
  let adapter = wired;
  let type: AgentEvent['type'] | undefined;
  try {
    const sent = await readPayload();
    const payload = wired.inCommonTerms?.(sent) ?? sent;
    adapter = callerOf(wired, payload);
    type = adapter.eventType(payload);
    if (!type && !textOf(payload, 'hook_event_name', 'sessionId')) throw new Problem('the input names no event');
    const answer = type ? await answerPayload(adapter, type, payload, { via: wired.client, calledAt }) : {};
    const input = answer.rewrite === undefined ? undefined : rewrittenInput(toolInput(payload), answer.rewrite);
    return { documents: adapter.reply(answer, input), note: answer.note };
  } catch (error) {
    const answer = isDisabled() ? {} : failedOpen(type, error);
    return { documents: adapter.reply(answer, undefined), note: answer.note };
  }
}

async function answerPayload(
  adapter: CommandAdapter,
  type: AgentEvent['type'],
  payload: Fields,
  delivery: Delivery,
): Promise<Answer> {
  // A subagent shares the session's id. Its calls are guarded, but its turns and lists are not the conversation's.
  if (payload.agent_id && type !== 'before-tool') return {};
  const [workspace] = listOf(payload.workspace_roots).filter((root) => typeof root === 'string');
  const cwd = resolve(textOf(payload, 'cwd') || workspace || '.');
  const started = process.env[adapter.projectVariable ?? ''] || textOf(payload, 'workspace_cwd');
  const repo = worktreeOf(started || cwd, cwd) ?? worktreeOf(process.cwd(), cwd);
  if (!repo && type !== 'turn-end') return {};
  if (!repo) throw new Problem(`${cwd} is not in a Git repository`);
  const session = textOf(payload, 'conversation_id', 'session_id', 'sessionId') ?? '';
  return respond({ repo, client: adapter.client, session }, readEvent(type, payload, cwd, delivery));
}

function readEvent(type: AgentEvent['type'], payload: Fields, cwd: string, delivery: Delivery): AgentEvent {
  const tool = textOf(payload, 'tool_name', 'toolName') ?? '';
  if (type === 'turn-start') return { type, prompt: textOf(payload, 'prompt') ?? '' };
  if (type === 'before-tool') return toolEvent(tool, toolInput(payload), cwd);
  if (type === 'after-tool') return { type, tool, input: toolInput(payload), output: payload.tool_response };
  return {
    type,
    delivery,
    assistantMessage: textOf(payload, 'last_assistant_message', 'prompt_response'),
    transcriptPath: textOf(payload, 'transcript_path', 'transcriptPath'),
    aborted: payload.status === 'aborted',
    error: payload.status === 'error' ? 'the turn ended on an error' : undefined,
    planMode: payload.permission_mode === 'plan',
    background: listOf(payload.background_tasks).map(fieldsOf).flatMap(runningTask),
  };
}

function runningTask(task: Fields): BackgroundTask[] {
  const hasEnded = /^(completed|failed|killed|stopped|cancell?ed)$/.test(textOf(task, 'status') ?? '');
  return hasEnded ? [] : [{ id: textOf(task, 'id') ?? '', isCommand: task.type === 'shell' }];
}

/** Some versions of Copilot send the arguments as JSON text. */
function toolInput(payload: Fields): unknown {
  const input = payload.tool_input ?? payload.toolArgs;
  return typeof input === 'string' && input.startsWith('{') ? JSON.parse(input) : input;
}
