import { posix } from 'node:path';
import { programOf } from '../../shell/command.ts';
import { managerCall } from '../../shell/package-managers.ts';
import { usageOf } from '../../tools/usage.ts';
import { BUILTINS } from './glue.ts';
import type { Reading } from './reading.ts';

/** These only prepare for a command, or pass its output on. */
const AROUND = /^(mkdir|rm|cat|tee|head|tail)$/;

/** A word for what a script calls: its package script, its target or its tool. */
export function labelOf({ reached }: Reading): string {
  const own = reached.filter(({ command, trail }) => trail.length === 0 && command.argv.length > 0);
  const telling = own.filter(({ command }) => !BUILTINS.has(programOf(command)) && !AROUND.test(programOf(command)));
  const first = telling.find(({ command }) => !command.captured) ?? telling[0] ?? own[0];
  if (!first) return 'script';
  const { command, opened } = first;
  const program = programOf(command);
  const call = managerCall(command);
  const stem = (path: string): string => posix.basename(path).replace(/\.\w+$/, '');
  const operand = command.argv
    .slice(1)
    .find((word) => /^[\w.][^=]*$/.test(word) && !/^(run|run-many|affected|exec)$/.test(word));
  if (call?.verb === 'help') return call.manager;
  if (call) return (call.verb === 'run' || call.verb === 'exec' ? call.operands[0] : undefined) ?? call.verb;
  if (command.argv[0]?.includes('/') && opened) return stem(program);
  if (opened || /^(node|tsx|python3?|ruby|php)$/.test(program)) return operand ? stem(operand) : program;
  const subcommands = usageOf({ tool: program, args: command.argv.slice(1) })?.subcommands.filter(
    (word) => word !== 'run',
  );
  // `ruff format` and then `ruff check` are just `ruff`.
  const isOneOfSeveral = telling.some(
    (other) => programOf(other.command) === program && other.command.argv[1] !== command.argv[1],
  );
  if (isOneOfSeveral) return stem(program);
  return [stem(program), ...(subcommands ?? (program === 'git' && operand ? [operand] : []))].join('-');
}
