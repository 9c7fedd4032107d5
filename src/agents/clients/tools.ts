// Every client's shell, edit and patch tools. Their names and fields never clash, so one reader serves all.
import { resolve } from 'node:path';
import { type Fields, fieldsOf, keyOf, listOf, textOf } from '../../system/fields.ts';
import { Problem } from '../../system/problem.ts';
import { shellJoin } from '../../system/quote.ts';
import type { ToolEvent } from '../events.ts';
import type { Replacement, ToolCall } from '../guard/tool-call.ts';

const SHELLS = ['shell', 'bash', 'powershell', 'exec_command', 'shell_command', 'run_shell_command'];
const EDITORS = ['write', 'write_file', 'create', 'edit', 'multiedit', 'notebookedit', 'replace', 'str_replace_editor'];
const PATCHERS = ['patch', 'apply_patch'];
const COMMAND_KEYS = ['command', 'cmd'];

/** Throws a Problem when a known tool's input lacks what it must have. */
export function toolEvent(tool: string, input: unknown, cwd: string): ToolEvent {
  const call = readCall(tool, input);
  const folder = call?.kind === 'shell' && textOf(fieldsOf(input), 'workdir', 'working_directory', 'dir_path');
  return { type: 'before-tool', call, cwd: resolve(cwd, folder || '.') };
}

function readCall(tool: string, input: unknown): ToolCall | undefined {
  const name = tool.toLowerCase();
  const fields = fieldsOf(input);
  const need = (what: string, value: string | undefined): string => {
    if (value === undefined) throw new Problem(`the input of the ${name} tool has no ${what}`);
    return value;
  };
  if (SHELLS.includes(name)) return { kind: 'shell', command: need('command', commandOf(fields)) };
  const patch = typeof input === 'string' ? input : textOf(fields, 'patchText', 'patch', 'command', 'input');
  if (PATCHERS.includes(name)) return { kind: 'patch', text: need('patch', patch) };
  if (name !== 'delete' && !EDITORS.includes(name)) return undefined;

  const found = textOf(fields, 'path', 'filePath', 'file_path', 'notebook_path', 'target_file');
  // Copilot reports its patch tool as Edit to hooks in Claude Code's format.
  if (found === undefined && patch?.includes('*** Begin Patch')) return { kind: 'patch', text: patch };
  if (fields.command === 'view') return undefined;
  const path = need('path', found || undefined);
  if (name === 'delete') return { kind: 'delete', path };
  const replacements = [fields, ...listOf(fields.edits).map(fieldsOf)].flatMap(replacementOf);
  if (replacements.length > 0) return { kind: 'edit', path, replacements };
  return { kind: 'write', path, content: textOf(fields, 'content', 'contents', 'file_text') };
}

function commandOf(fields: Fields): string | undefined {
  const argv = listOf(fields.command);
  const isArgv = argv.length > 0 && argv.every((word) => typeof word === 'string');
  return isArgv ? shellJoin(argv as string[]) : textOf(fields, ...COMMAND_KEYS);
}

function replacementOf(fields: Fields): Replacement[] {
  const oldText = textOf(fields, 'oldString', 'old_string', 'oldText', 'old_str');
  if (oldText === undefined) return [];
  const newText = textOf(fields, 'newString', 'new_string', 'newText', 'new_str') ?? '';
  return [{ oldText, newText, all: [fields.replaceAll, fields.replace_all, fields.allow_multiple].includes(true) }];
}

/** The input with its command replaced, or `undefined` when there is nothing to replace. */
export function rewrittenInput(input: unknown, command: string | undefined): Fields | undefined {
  const fields = fieldsOf(input);
  const key = keyOf(fields, ...COMMAND_KEYS);
  return command === undefined || key === undefined ? undefined : { ...fields, [key]: command };
}
