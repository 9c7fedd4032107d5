import { describeError, Problem } from '../../../system/problem.ts';
import { readList } from '../list.ts';
import type { Todo } from '../types.ts';
import { readTables } from './sqlite.ts';

/** Copilot's agent edits its list with any SQL it likes, so the database is the only sure source. */
export function readCopilotTodos(database: string): Todo[] | undefined {
  try {
    const [todos = [], dependencies = []] = readTables(database, ['todos', 'todo_deps']);
    const ids = new Set(todos.map(({ id }) => id));
    const blockersOf = (id: unknown): unknown[] =>
      dependencies.filter((row) => row.todo_id === id && ids.has(row.depends_on)).map((row) => row.depends_on);
    return readList(todos.map((todo) => ({ ...todo, blockedBy: blockersOf(todo.id) })));
  } catch (error) {
    throw new Problem(`could not read Copilot's session.db (${describeError(error)})`);
  }
}
