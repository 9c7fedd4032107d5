import type { Task } from '../../registry/step.ts';
import type { Tree } from '../../tree/tree.ts';

/**
 * A formatter's or linter's task, on just those of `files` that it covers in CI. The call's flags are kept, so a
 * fixer's call narrows too. Gives no task when it covers none of them, several when they overflow a command line, and
 * `undefined` when the tool has no per-file form. `files` are from the root; those that `tree` lacks are left out.
 */
export function narrowTask(_task: Task, _files: readonly string[], _tree: Tree): Task[] | undefined {
  return undefined;
}

/** The files that `narrowTask` would hand to the tool. */
export function coveredFiles(_task: Task, _files: readonly string[], _tree: Tree): string[] | undefined {
  return undefined;
}

/** The first of `files` that configures the task's tool, and so can change its verdict on any other file. */
export function changedToolConfig(_task: Task, _files: readonly string[], _tree: Tree): string | undefined {
  return undefined;
}
