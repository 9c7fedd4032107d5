// The command that runs only some parts of a task. Each gives `undefined` for a call that it does not know to be safe.

import type { Head } from '../../record/observed/observation.ts';
import { readPlainScript } from '../../runner/observe/plain-script.ts';
import { list } from '../../shell/options.ts';
import { parseFields, textOf } from '../../system/fields.ts';
import { flagWords, operandsOf, splitArguments } from '../../tools/narrowing/arguments.ts';
import { readPackageCall } from '../../tools/narrowing/package-filters.ts';
import { PER_FILE_FORMS } from '../../tools/narrowing/per-file.ts';
import type { Task } from '../../tools/task.ts';
import type { Tree } from '../../tree/tree.ts';
import { narrowTask } from '../scope/narrow-task.ts';
import { asOperand, fromFolder, fromRoot } from '../scope/paths.ts';
import { fitsOneLine, isCall, withArguments } from '../scope/with-arguments.ts';

// The flags that mean the same for some of the test files as for all.
const VITEST_VALUE_FLAGS = list('-c --config --project --reporter --environment --pool --maxWorkers --dir --mode');
const VITEST_FLAGS = [
  ...VITEST_VALUE_FLAGS,
  ...list('--run --no-watch --watch --silent --color --no-color --globals --passWithNoTests --bail --testTimeout'),
];
const NODE_VALUE_FLAGS = list('-r --require --import --loader -C --conditions --test-reporter --test-concurrency');
const NODE_FLAGS = [
  ...NODE_VALUE_FLAGS,
  ...list(`--test --test-timeout --test-force-exit --no-warnings --disable-warning --enable-source-maps --expose-gc
    --experimental-strip-types --experimental-transform-types --experimental-test-module-mocks`),
];

export function narrowToParts(
  task: Task,
  kind: Head['parts'],
  parts: readonly string[],
  tree: Tree,
  root: string,
): Task | undefined {
  if (kind === 'packages') return onPackages(task, parts, tree);
  if (kind === 'tests') return onVitestFiles(task, parts, root) ?? onNodeTestFiles(task, parts);
  const tasks = PER_FILE_FORMS.get(task.call?.tool ?? '')?.isFormatter ? narrowTask(task, parts, tree) : undefined;
  return tasks?.length === 1 ? tasks[0] : undefined;
}

function onVitestFiles(task: Task, files: readonly string[], root: string): Task | undefined {
  if (!isCall(task) || task.call.tool !== 'vitest') return undefined;
  const args = splitArguments(task.call.args, VITEST_VALUE_FLAGS);
  const isPlain = args.every(({ flag, value }) => (flag ? VITEST_FLAGS.includes(flag) : value === 'run'));
  const narrowed = [...operandsOf(args), ...files.map((file) => `${root}/${file}`), ...flagWords(args)];
  return isPlain && fitsOneLine(narrowed) ? withArguments(task, narrowed) : undefined;
}

function onNodeTestFiles(task: Task, files: readonly string[]): Task | undefined {
  const [[program, ...given] = [], ...others] = readPlainScript(task.script)?.commands ?? [];
  const args = splitArguments(given, NODE_VALUE_FLAGS);
  const isPlain = given.includes('--test') && args.every(({ flag }) => !flag || NODE_FLAGS.includes(flag));
  const narrowed = [...flagWords(args), ...files.map((file) => asOperand(task.cwd, file))];
  // Node reads each name as a pattern.
  if (program !== 'node' || others.length > 0 || !isPlain || /[*?[\]{}()\\]/.test(narrowed.join())) return undefined;
  const call = { tool: program, launcher: [program], args: given };
  return fitsOneLine(narrowed) ? withArguments({ ...task, call }, narrowed) : undefined;
}

/** Not for turbo or nx, which may skip a package that their own cache holds. */
function onPackages(task: Task, folders: readonly string[], tree: Tree): Task | undefined {
  if (!isCall(task) || !['npm', 'pnpm', 'yarn'].includes(task.call.tool)) return undefined;
  const packages = folders.map((folder) => ({
    name: textOf(parseFields(tree.read(fromRoot(folder, 'package.json'))), 'name') ?? '',
    path: fromFolder(task.cwd, folder),
  }));
  if (packages.some(({ name }) => name === '')) return undefined;
  const call = readPackageCall(task.call.tool, task.call.args, (name) => tree.read(fromRoot(task.cwd, name)));
  const [args, ...more] = call?.only?.(packages) ?? [];
  return args && more.length === 0 && fitsOneLine(args) ? withArguments(task, args) : undefined;
}

/** A test runner need not finish its other files when the first failure ends the run. */
export function stoppingAtFirstFailure(task: Task): Task {
  if (!isCall(task) || !['vitest', 'jest'].includes(task.call.tool)) return task;
  const { args } = task.call;
  return args.some((word) => /^(--bail|-b$|--$)/.test(word)) ? task : withArguments(task, [...args, '--bail=1']);
}
