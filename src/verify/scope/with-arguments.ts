import { shellJoin, shellQuote } from '../../system/quote.ts';
import type { Task, ToolCall } from '../../tools/task.ts';

export type CallTask = Task & { call: ToolCall };

/** Launchers such as `npx` hand the whole line to a shell as one argument, and Linux caps one at 128 KiB. */
const MOST_BYTES = 60_000;

export function isCall(task: Task): task is CallTask {
  return task.call !== undefined;
}

export function withArguments(task: CallTask, args: string[]): Task {
  // The empty quotes keep a file's name from being taken for a value that the runner fills in.
  const script = shellJoin([...task.call.launcher, ...args]).replaceAll('${{', () => "$''{{");
  return { ...task, script, call: { ...task.call, args } };
}

/** Splits `operands` into lists that each fit on a command line. */
export function batches(operands: readonly string[]): string[][] {
  const lists: string[][] = [];
  let room = 0;
  for (const operand of operands) {
    const bytes = Buffer.byteLength(shellQuote(operand)) + 1;
    if (bytes > room) {
      lists.push([]);
      room = MOST_BYTES;
    }
    lists.at(-1)?.push(operand);
    room -= bytes;
  }
  return lists;
}

export function fitsOneLine(args: readonly string[]): boolean {
  return Buffer.byteLength(shellJoin(args)) <= MOST_BYTES;
}
