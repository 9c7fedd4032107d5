// Runs only the parts of a task whose inputs changed: a formatter's files, test files, or packages.
import { type Input, type Observation, sortedInputs } from '../../record/observed/observation.ts';
import type { Step } from '../../registry/step.ts';
import type { Task } from '../../tools/task.ts';
import type { WorkingTree } from '../../tree/working.ts';
import type { Ledger } from '../ledger.ts';
import type { Capture } from './capture.ts';
import { narrowToParts } from './narrow-parts.ts';
import type { Candidate, Passes, TaskKey } from './passes.ts';

export interface PartialRun {
  /** The pass that still holds for all the other parts. */
  earlier: Candidate;
  parts: string[];
  task: Task;
}

function differsInPart({ head, differences }: Candidate): boolean {
  return head.parts !== undefined && differences.every(({ parts }) => parts);
}

export function runsInPart(step: Step, ledger: Ledger): boolean {
  return ledger
    .keysOf(step)
    .every((key) => ledger.passes.holding(key) || ledger.passes.candidates(key).some(differsInPart));
}

export function planPartialRun(task: Task, key: TaskKey, passes: Passes, onDisk: WorkingTree): PartialRun | undefined {
  const [best] = passes
    .candidates(key)
    .filter(differsInPart)
    .map((earlier) => ({ earlier, parts: [...new Set(earlier.differences.flatMap(({ parts = [] }) => parts))].sort() }))
    .sort((a, b) => a.parts.length - b.parts.length);
  if (!best || best.parts.length === 0) return undefined;
  const narrowed = narrowToParts(task, best.earlier.head.parts, best.parts, onDisk);
  return narrowed && { ...best, task: narrowed };
}

/** The whole task's observation after a partial run; `undefined` when that run does not cover what had changed. */
export function mergePartialRun(
  { earlier, parts }: PartialRun,
  { observation: now, ran }: Capture,
  key: TaskKey,
  passes: Passes,
): Observation | undefined {
  const { head } = earlier;
  const [files, dependencies] = [passes.store.inputs(head.files), passes.store.inputs(head.dependencies)];
  if (!files || !dependencies || now.gap || (head.parts !== 'files' && now.parts !== head.parts)) return undefined;
  // A formatter may pass over a new file, which is then in none of its inputs.
  const checkedBefore = new Set(files.flatMap(([, , , owners = []]) => owners));
  const isCovered = (part: string): boolean => ran.has(part) || (head.parts === 'files' && !checkedBefore.has(part));
  if (!parts.every(isCovered)) return undefined;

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
  return sortedInputs(merged);
}
