import { programOf, resolvePath, type SimpleCommand } from '../../shell/command.ts';
import { hasLetter, hasOption, leadingOptions, list, optionValues, parseArguments } from '../../shell/options.ts';
import { PYTHON } from '../../shell/wrappers.ts';

export interface ShellWrite {
  /** Absolute, unless it starts with `~` or with unknown text. */
  path: string;
  /** The agent wrote the text itself. Output of any other program may be a generator's. */
  byHand: boolean;
}

const CHANGES_OPERANDS = list('rm rmdir unlink shred trash touch mkdir truncate tee sponge mv chown rimraf');
const CHANGES_LAST_OPERAND = list('cp ln install rsync');
const TEXT_TOOLS = list('echo printf sed awk');

/** The files that a command would write, move or delete, as far as its words tell. */
export function writesOf(command: SimpleCommand): ShellWrite[] {
  const program = programOf(command);
  const redirected = command.redirects.filter(({ mode }) => mode === 'write' || mode === 'append');
  const edited = editedInPlace(program, command.argv.slice(1));
  const isTyped = /^(?:tee|sponge)$/.test(program) && printsOwnText(command);
  return [
    ...redirected.map(({ target }) => ({ path: target, byHand: printsOwnText(command) })),
    ...edited.map((path) => ({ path, byHand: true })),
    ...changedOperands(program, command.argv.slice(1)).map((path) => ({ path, byHand: isTyped })),
  ].map(({ path, byHand }) => ({ path: resolvePath(command.cwd, path), byHand }));
}

function printsOwnText(command: SimpleCommand): boolean {
  const program = programOf(command);
  if (command.input) return [...TEXT_TOOLS, 'cat', 'tee', 'sponge'].includes(program) && printsOwnText(command.input);
  return TEXT_TOOLS.includes(program) || (/^(?:cat|tee)$/.test(program) && heredocOf(command) !== undefined);
}

function heredocOf(command: SimpleCommand | undefined): string | undefined {
  return command?.redirects.findLast(({ mode }) => mode === 'text')?.target;
}

function editedInPlace(program: string, args: readonly string[]): string[] {
  if (!/^(?:g?sed|perl|ruby)$/.test(program)) return [];
  const scriptOptions = ['--expression', '--file', ...args.filter((word) => /^-[a-zA-Z0]*[ef]$/.test(word))];
  const parsed = parseArguments(args, scriptOptions);
  if (!parsed.options.some(({ name }) => /^(?:-[0-9aElnprsuwz]*i|--in-place)/.test(name))) return [];
  // BSD's sed takes the backup suffix, most often an empty one, as a word of its own.
  const operands = parsed.operands.filter((word) => word !== '');
  return hasOption(parsed, ...scriptOptions) ? operands : operands.slice(1);
}

function changedOperands(program: string, args: readonly string[]): string[] {
  const parsed = parseArguments(args, list('-t --target-directory --reference --exclude --include'));
  const folders = optionValues(parsed, '-t', '--target-directory');
  if (CHANGES_OPERANDS.includes(program)) return [...parsed.operands, ...folders];
  if (CHANGES_LAST_OPERAND.includes(program)) return folders.length > 0 ? folders : parsed.operands.slice(1).slice(-1);
  if (program === 'chmod') return args.some((word) => /^[ugoa]*\+|^7\d\d$/.test(word)) ? [] : parsed.operands;
  if (program === 'dd') return args.flatMap((word) => (word.startsWith('of=') ? word.slice(3) : []));
  if (program === 'curl') return optionValues(parseArguments(args, ['-o', '--output']), '-o', '--output');
  if (program !== 'find' || !args.includes('-delete')) return [];
  const expressionAt = args.findIndex((word) => /^[-(!]/.test(word));
  return args.slice(0, expressionAt);
}

/** Whether a script given on the command line has a writing call on a path in the state folder. */
export function inlineCodeWritesState(command: SimpleCommand): boolean {
  const program = programOf(command);
  if (!/^(?:node|bun|deno|ruby|php)$/.test(program) && !PYTHON.test(program)) return false;
  const code = [...command.argv.slice(1), heredocOf(command) ?? ''].join('\n');
  return (
    /(?:(?:write|append)File|rm|unlink|remove|rmtree|File\.write|put_contents)(?:Sync)?\(\s*['"`](?:\.\/)?\.agentguard\b/.test(
      code,
    ) || /\(\s*['"](?:\.\/)?\.agentguard\/[^'"\n]{0,200}['"]\s*(?:,\s*['"][wax]|\)\.write)/.test(code)
  );
}

/** The text that `apply_patch`, `git apply` or `patch` is given on the command line. */
export function inlinePatch(command: SimpleCommand): string | undefined {
  const program = programOf(command);
  const parsed = parseArguments(command.argv.slice(1));
  const text = heredocOf(command) ?? heredocOf(command.input);
  if (/^apply_?patch$/.test(program)) return text ?? command.argv[1];
  const applies =
    program === 'patch' || (program === 'git' && leadingOptions(command.argv.slice(1)).operands[0] === 'apply');
  return applies && !hasOption(parsed, '--check', '--dry-run', '--stat') && !hasLetter(parsed, 'C') ? text : undefined;
}
