// A formatter's or linter's call, on just some of the files that it covers in CI.
import { compileGlobs } from '../../system/globs.ts';
import { isWithin } from '../../system/paths.ts';
import { flagWords, hasFlag, missingFlags, splitArguments } from '../../tools/narrowing/arguments.ts';
import { hasExtension } from '../../tools/narrowing/languages.ts';
import { PER_FILE_FORMS } from '../../tools/narrowing/per-file.ts';
import type { Task } from '../../tools/task.ts';
import { modeOf, type Tree } from '../../tree/tree.ts';
import { asOperand, fromRoot } from './paths.ts';
import { configFiles } from './tool-config.ts';
import { batches, type CallTask, isCall, withArguments } from './with-arguments.ts';

export interface Coverage {
  files: string[];
  /** The arguments that the files go after. Absent when the tool cannot be given these files by name. */
  leading?: string[];
}

const GLOB_CHARACTERS = /[*?[\]{}()!\\]/;

interface Operand {
  isExclusion: boolean;
  matches(path: string): boolean;
}

/** What a file, folder or glob on the command line stands for; `undefined` when it is none of them. */
function readOperand(word: string, cwd: string, tree: Tree, picksUp: (path: string) => boolean): Operand | undefined {
  const isExclusion = /^[!#]/.test(word);
  const target = fromRoot(cwd, isExclusion ? word.slice(1) : word);
  if (word.startsWith('/') || isWithin(target, '..')) return undefined;
  if (tree.files.has(target)) return { isExclusion, matches: (path) => path === target };
  if (isExclusion || GLOB_CHARACTERS.test(word)) {
    const matches = compileGlobs(isExclusion ? [target, `${target}/**`] : target, { dot: true });
    if (isExclusion || !holdsFiles(tree, target)) return { isExclusion, matches: (path) => matches(path) };
  }
  if (!holdsFiles(tree, target)) return undefined;
  return { isExclusion, matches: (path) => isWithin(path, target) && picksUp(path) };
}

function holdsFiles(tree: Tree, folder: string): boolean {
  for (const path of tree.files.keys()) if (isWithin(path, folder)) return true;
  return false;
}

/** Tools pass over links and submodules in a folder, and some refuse one that is named. */
function isRegularFile(path: string, tree: Tree): boolean {
  const entry = tree.files.get(path);
  return entry !== undefined && modeOf(entry).startsWith('100');
}

/** Those of `files` that the call covers; `undefined` when that cannot be told. */
export function coverage(task: CallTask, files: readonly string[], tree: Tree): Coverage | undefined {
  const form = PER_FILE_FORMS.get(task.call.tool);
  if (!form) return undefined;
  const args = splitArguments(task.call.args, form.valueFlags);
  const named = args.filter(({ flag }) => !flag);
  const subcommand = form.subcommands && named.shift();
  if (form.subcommands && !form.subcommands.includes(subcommand?.value ?? '')) return undefined;
  if (hasFlag(args, form.refusedFlags ?? [])) return undefined;

  const configs = configFiles(task, tree);
  const text = configs.map((config) => config.text).join('\n');
  const read = (name: string): string | undefined => tree.read(fromRoot(task.cwd, name));
  const listing = form.listing({ args, files: configs.map(({ path }) => path), text, read });
  const extensions = listing?.extensions ?? form.reads;
  const picksUp = (path: string): boolean => !extensions || hasExtension(path, extensions);
  const words = named.map(({ value = '' }) => value);
  if (words.every((word) => /^[!#]/.test(word))) words.push('.');
  const operands = words.map((word) => readOperand(word, task.cwd, tree, picksUp));
  if (!operands.every((operand) => operand !== undefined)) return undefined;

  const covered = files.filter((path) => {
    const matching = isRegularFile(path, tree) ? operands.filter(({ matches }) => matches(path)) : [];
    return matching.length > 0 && matching.every(({ isExclusion }) => !isExclusion);
  });
  if (!listing || (form.globsOnly && covered.some((path) => GLOB_CHARACTERS.test(path)))) return { files: covered };
  // Flags before the subcommand are the program's own, and stay there.
  const split = subcommand ? args.indexOf(subcommand) + 1 : 0;
  const head = args.slice(0, split).flatMap((argument) => argument.words);
  return {
    files: covered,
    leading: [...head, ...missingFlags(args, listing.add ?? []), ...flagWords(args.slice(split))],
  };
}

export function tasksOnFiles(task: CallTask, leading: readonly string[], files: readonly string[]): Task[] {
  const operands = files.map((path) => asOperand(task.cwd, path));
  return batches(operands).map((batch) => withArguments(task, [...leading, ...batch]));
}

/**
 * The task on just those of `files` that it covers in CI. The call's flags are kept, so a fixer's call narrows too.
 * Gives no task when it covers none of them, several when they overflow a command line, and `undefined` when the tool
 * cannot be given these files by name. `files` are from the root; those that `tree` lacks are left out.
 */
export function narrowTask(task: Task, files: readonly string[], tree: Tree): Task[] | undefined {
  if (!isCall(task)) return undefined;
  const covered = coverage(task, files, tree);
  if (covered?.files.length === 0) return [];
  return covered?.leading && tasksOnFiles(task, covered.leading, covered.files);
}
