// Runs only the parts of a task whose inputs changed: the files for a formatter, the test files for a test runner.
import type { Input, Observation } from '../../record/observed/observation.ts';
import type { Task } from '../../registry/step.ts';
import { flagWords, operandsOf, splitArguments, words } from '../../tools/narrowing/arguments.ts';
import { PER_FILE_FORMS } from '../../tools/narrowing/per-file.ts';
import { narrowTask } from '../scope/narrow-task.ts';
import { fitsOneLine, isCall, withArguments } from '../scope/with-arguments.ts';
import type { Candidate, Passes, TaskKey } from './passes.ts';

export interface PartialRun {
  /** The pass that still holds for all the other parts. */
  earlier: Candidate;
  parts: string[];
  task: Task;
}

const VITEST_VALUE_FLAGS = words('-c --config --project --reporter --environment --pool --maxWorkers --dir --mode');
/** Flags that mean the same for some of the test files as for all. */
const VITEST_FLAGS = [
  ...VITEST_VALUE_FLAGS,
  ...words('--run --no-watch --watch --silent --color --no-color --globals --passWithNoTests --bail --testTimeout'),
];

export function planPartialRun(task: Task, key: TaskKey, passes: Passes, folder: string): PartialRun | undefined {
  const [best] = passes
    .candidates(key)
    .filter(({ head, differences }) => head.parts && differences.every(({ parts }) => parts))
    .map((earlier) => ({ earlier, parts: [...new Set(earlier.differences.flatMap(({ parts = [] }) => parts))].sort() }))
    .sort((a, b) => a.parts.length - b.parts.length);
  if (!best || best.parts.length === 0) return undefined;
  const narrowed =
    best.earlier.head.parts === 'tests' ? onTestFiles(task, best.parts, folder) : onFiles(task, best.parts, passes);
  return narrowed && { ...best, task: narrowed };
}

function onFiles(task: Task, files: readonly string[], passes: Passes): Task | undefined {
  if (!PER_FILE_FORMS.get(task.call?.tool ?? '')?.isFormatter) return undefined;
  const tasks = narrowTask(task, files, passes.comparer.view.tree);
  return tasks?.length === 1 ? tasks[0] : undefined;
}

function onTestFiles(task: Task, files: readonly string[], folder: string): Task | undefined {
  if (!isCall(task) || task.call.tool !== 'vitest') return undefined;
  const args = splitArguments(task.call.args, VITEST_VALUE_FLAGS);
  const isPlain = args.every(({ flag, value }) => (flag ? VITEST_FLAGS.includes(flag) : value === 'run'));
  const narrowed = [...operandsOf(args), ...files.map((file) => `${folder}/${file}`), ...flagWords(args)];
  return isPlain && fitsOneLine(narrowed) ? withArguments(task, narrowed) : undefined;
}

/** The whole task's observation after a partial run; `undefined` when that run does not cover what had changed. */
export function mergePartialRun(
  { earlier, parts }: PartialRun,
  now: Observation,
  key: TaskKey,
  passes: Passes,
): Observation | undefined {
  const { head } = earlier;
  const [files, dependencies] = [passes.store.inputs(head.files), passes.store.inputs(head.dependencies)];
  if (!files || !dependencies || now.gap || (head.parts === 'tests' && now.parts !== 'tests')) return undefined;
  const ran = new Set(now.files.flatMap(([kind, path, , owners]) => (kind === 'read' ? (owners ?? path) : [])));
  // A new file that the formatter passes over is in none of its inputs, before or after.
  const known = new Set(files.flatMap(([, , , owners = []]) => owners));
  if (parts.some((part) => known.has(part) && !ran.has(part))) return undefined;

  // A part may have begun to use what an earlier step builds.
  const producers = new Set(key.producers.map((each) => passes.holding(each)?.pass.seen));
  const usesMore = Object.entries(now.producers).some(
    ([id, stamp]) => stamp !== head.producers[id] && producers.has(stamp),
  );
  if (usesMore) return undefined;

  const rerun = new Set(parts);
  const scans = head.others.map(
    (input): Input =>
      input[0] === 'scan' ? ['scan', input[1], passes.comparer.view.otherState('scan', input[1])] : input,
  );
  return {
    ...now,
    bounds: { ...head.bounds, ...now.bounds },
    files: mergeInputs(files, now.files, rerun),
    others: mergeInputs(scans, now.others, rerun),
    dependencies: mergeInputs(dependencies, now.dependencies, rerun),
    producers: head.producers,
    parts: head.parts,
  };
}

function mergeInputs(before: readonly Input[], now: readonly Input[], rerun: ReadonlySet<string>): Input[] {
  const merged = new Map<string, Input>();
  for (const [kind, path, state, owners] of before) {
    const left = owners?.filter((owner) => !rerun.has(owner));
    if (left?.length !== 0) merged.set(`${path} ${kind}`, left ? [kind, path, state, left] : [kind, path, state]);
  }
  for (const [kind, path, state, owners] of now) {
    const earlier = merged.get(`${path} ${kind}`);
    const others = earlier ? earlier[3] : [];
    merged.set(
      `${path} ${kind}`,
      owners && others ? [kind, path, state, [...new Set([...others, ...owners])].sort()] : [kind, path, state],
    );
  }
  return [...merged].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, input]) => input);
}
