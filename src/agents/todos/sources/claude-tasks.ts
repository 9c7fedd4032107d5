import { readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { parseFields } from '../../../system/fields.ts';
import { readTextFile } from '../../../system/files.ts';
import { readList } from '../list.ts';
import type { Todo } from '../types.ts';

/** Claude Code's task files, which also hold what its subagents changed. `undefined` when it keeps none. */
export function readClaudeTasks(session: string): Todo[] | undefined {
  const { CLAUDE_CONFIG_DIR, CLAUDE_CODE_TASK_LIST_ID } = process.env;
  const listId = (CLAUDE_CODE_TASK_LIST_ID || session).replace(/[^\w-]/g, '-');
  const folder = join(CLAUDE_CONFIG_DIR || join(homedir(), '.claude'), 'tasks', listId);
  try {
    const names = readdirSync(folder).filter((name) => /^[^.].*\.json$/.test(name));
    names.sort((a, b) => Number.parseInt(a, 10) - Number.parseInt(b, 10));
    return readList(names.map((name) => parseFields(readTextFile(join(folder, name)))));
  } catch {
    return undefined;
  }
}
