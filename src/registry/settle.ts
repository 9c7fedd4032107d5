import { posix } from 'node:path';
import { firstLine } from '../system/text.ts';
import type { CiJob } from '../workflow/model.ts';
import { unfilled } from '../workflow/value.ts';
import { type Draft, isCheckKind, type Obstacle, runs, type Verdict } from './draft.ts';
import type { Piece } from './judge/types.ts';
import { lateOutputsIn, mentionsVariable, withoutLateOutputs } from './placeholders.ts';
import { serviceUsedBy } from './services.ts';
import type { Task } from './step.ts';

/** What deciding one job needs to know of the rest. */
export interface Surroundings {
  root: string;
  read(path: string): string | undefined;
  /** The piece as judged with the config's approval. */
  approved(draft: Draft): Piece;
  draftsOfJob(job: CiJob): readonly Draft[];
  draftsOfScript(number: number): readonly Draft[];
  /** Why a job is for another platform, if it is. */
  foreign(job: CiJob): string | undefined;
  /** Variables that the developer's environment supplies. */
  passed: readonly string[];
}

const CALLS_VERIFY = /(^|[\s/;&|(])agentguard(@\S+)?\s+(verify|record|hook)\b/;
/** Reads what an earlier test run measured. */
const COVERAGE_REPORT =
  /\b(coverage|nyc|c8|llvm-cov)\s+(report|xml|html|json|lcov|combine)|check-coverage|tool cover\b|(^|\/)coverage$/;
/** Computed for a cache key or a log, so not worth running a step for unless a script names it. */
const INCIDENTAL_VARIABLE = /cache|store|hash|key|date|week|time|sha$|version/i;

/** Decides each draft of one job, in order, and links it to the drafts that it needs. */
export function settleJob(drafts: readonly Draft[], around: Surroundings): void {
  let taint: Draft | undefined;
  for (const [index, draft] of drafts.entries()) {
    const piece = draft.config?.run && draft.piece.decision === 'undecided' ? around.approved(draft) : draft.piece;
    const earlier = drafts
      .slice(0, index)
      .filter(({ visit }) => !visit.ci.group || visit.ci.group !== draft.visit.ci.group || visit === draft.visit);
    const late = lateSources(draft, piece, earlier, around);
    const obstacles = [draft.visit.obstacle, ...obstaclesOf(draft, piece, taint, around), late.obstacle];
    draft.verdict = verdictOf(
      draft,
      piece,
      obstacles.filter((obstacle) => obstacle !== undefined),
    );
    const isUsable = runs(draft) || (piece.glue && !obstacles.some(Boolean) && !draft.config?.skip);
    draft.tasks = isUsable ? piece.tasks.map((task) => finishTask(task, draft, around)) : [];
    draft.imports = late.imports;
    draft.after = isUsable ? [...new Set([...late.imports, ...producersFor(draft, earlier, around)])] : [];
    draft.assertsCleanTree = runs(draft) && piece.assertsCleanTree;

    const happensOnCi = !draft.visit.ci.notRun && draft.visit.ci.cell !== 'sibling';
    if (happensOnCi && piece.taint && !runs(draft)) taint = draft.visit.input ? draft : (taint ?? draft);
    if (happensOnCi && piece.assertsCleanTree)
      for (const writer of earlier.filter(writes)) writer.assertsCleanTree = true;
  }
}

function writes(draft: Draft): boolean {
  return draft.tasks.some((task) => task.writes);
}

function* obstaclesOf(draft: Draft, piece: Piece, taint: Draft | undefined, around: Surroundings): Generator<Obstacle> {
  const { job, ci } = draft.visit;
  if ([piece.command, ...piece.tasks.map((task) => task.script)].some((script) => CALLS_VERIFY.test(script))) {
    yield { decision: 'skip', reason: 'it is agentguard itself', notOnCi: true };
  }
  const foreign = around.foreign(job);
  if (foreign) yield { decision: 'skip', reason: foreign, approvable: true };
  // Another repository beside this one is material for tests. It does not change what a linter sees.
  if (taint && (taint.visit.input || !['format', 'lint', 'typecheck'].includes(piece.kind))) {
    const where = taint.visit.ci.place.file === ci.place.file ? 'line ' : `${taint.visit.ci.place.file}:`;
    const reason = `it follows a step that does not run here (${where}${taint.visit.ci.place.line}): ${taint.piece.taint}`;
    yield { decision: 'skip', reason, approvable: true };
  }
  const service = job.services.length > 0 && piece.decision === 'run' && serviceUsedBy(draft, around.read);
  if (service) yield { decision: 'skip', reason: `it needs the ${service.name} service`, approvable: true };
}

function verdictOf({ config, visit }: Draft, piece: Piece, obstacles: readonly Obstacle[]): Verdict {
  const { kind, decision, reason } = piece;
  const mayCheck = decision !== 'skip' || piece.unchecked;
  if (config?.skip) return { decision: 'skip', kind, reason: config.skip, unchecked: mayCheck };
  const notOnCi = obstacles.some((obstacle) => obstacle.notOnCi);
  const standing = obstacles.filter((obstacle) => !(config?.run && obstacle.approvable));
  const approvable =
    visit.input !== undefined && decision !== 'skip' && obstacles.every((obstacle) => obstacle.approvable);
  const [obstacle] = standing;
  if (decision === 'skip' || !obstacle) {
    const isApproved = config?.run && decision === 'run' && (obstacles.length > 0 || !isCheckKind(kind));
    const unchecked = decision === 'undecided' || (piece.unchecked && !notOnCi);
    return {
      decision,
      kind,
      reason: isApproved ? 'the config says to run it' : reason,
      unchecked,
      approvable: approvable && decision !== 'run',
    };
  }
  const shownKind = obstacle.notOnCi ? 'ci-only' : kind;
  const redundant = obstacle.notOnCi || obstacle.reason.startsWith('it is for ');
  return {
    decision: obstacle.decision,
    kind: shownKind,
    reason: obstacle.reason,
    unchecked: !notOnCi,
    approvable,
    redundant,
  };
}

/** The drafts that compute values which this one uses, or why a value cannot be had. */
function lateSources(
  draft: Draft,
  piece: Piece,
  earlier: readonly Draft[],
  around: Surroundings,
): { imports: Draft[]; obstacle?: Obstacle } {
  const { env = {} } = draft.visit.input ?? {};
  const script = [piece.command, ...piece.tasks.map((task) => task.script)].join('\n');
  const exporters = earlier.filter(({ piece: { exports }, tasks }) => exports.late && tasks.length > 0);
  const imports = exporters.filter(({ piece: { exports } }) => {
    const names = Object.keys(exports.env).filter((name) => exports.env[name] === undefined);
    if (names.length === 0) return Object.keys(exports.outputs).length === 0;
    return names.some((name) => mentionsVariable(script, name) || !INCIDENTAL_VARIABLE.test(name));
  });
  const imported = new Set(imports.flatMap(({ piece: { exports } }) => Object.keys(exports.env)));
  const sourcesOf = (text: string): (Draft | undefined)[] =>
    lateOutputsIn(text).map((number) => outputSource(around.draftsOfScript(number)));

  const used = [
    script,
    ...Object.keys(env)
      .filter((name) => mentionsVariable(script, name) && !imported.has(name))
      .map((name) => env[name] ?? ''),
  ];
  for (const text of used) {
    const missing = sourcesOf(text).every(Boolean) ? unfilled(withoutLateOutputs(text)) : unfilled(text);
    if (missing) return { imports: [], obstacle: unknownValue(missing) };
  }
  const sources = [script, ...Object.values(env)].flatMap(sourcesOf).filter((source) => source !== undefined);
  return { imports: [...new Set([...imports, ...sources])] };
}

/** Of the pieces of one script, the one that writes its outputs, if that can run here. */
export function outputSource(drafts: readonly Draft[]): Draft | undefined {
  const source = drafts.findLast(({ piece }) => piece.exports.late) ?? drafts.at(-1);
  return source && source.tasks.length > 0 ? source : undefined;
}

function unknownValue(expression: string): Obstacle {
  const reason = `it needs ${firstLine(expression, 80)}, which only CI knows`;
  return { decision: /^\$\{\{ (github|secrets|runner|job)\./.test(expression) ? 'skip' : 'undecided', reason };
}

/** The earlier drafts whose files it may read: those of its job, and of the jobs that its job needs. */
function producersFor(draft: Draft, earlier: readonly Draft[], around: Surroundings): Draft[] {
  const measured = [draft.piece.command, ...draft.tasks.map((task) => task.script)].some((script) =>
    COVERAGE_REPORT.test(script),
  );
  const needed = draft.visit.job.needs.flatMap((job) => around.draftsOfJob(job)).filter(runs);
  return [...needed, ...earlier].filter(
    (other) => writes(other) || (measured && runs(other) && other.piece.kind === 'test'),
  );
}

function finishTask(task: Task, { visit: { ci } }: Draft, around: Surroundings): Task {
  const isKnown = (value: string): boolean =>
    !unfilled(withoutLateOutputs(value)) &&
    lateOutputsIn(value).every((number) => outputSource(around.draftsOfScript(number)));
  // A secret is empty here, and must not hide the value that the developer passes on.
  const env = Object.entries(task.env).filter(
    ([name, value]) => isKnown(value) && (value !== '' || !around.passed.includes(name)),
  );
  const added = ci.type === 'missing' ? [] : ci.path.filter((folder) => !unfilled(folder));
  const path = added.map((folder) =>
    folder.startsWith(`${around.root}/`) ? posix.relative(around.root, folder) : folder,
  );
  return {
    ...task,
    env: Object.fromEntries(env),
    path: [...new Set([...task.path, ...path])],
    readsHistory: task.readsHistory || (ci.type === 'run' && ci.usesCommits),
  };
}
