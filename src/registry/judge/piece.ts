import { readable } from '../../shell/command.ts';
import type { CheckKind, Kind } from '../../tools/kind.ts';
import type { Task } from '../../tools/task.ts';
import { glueCheckKind } from './assertions.ts';
import { exportsOf } from './exports.ts';
import type { Setting } from './judge-command.ts';
import { labelOf } from './label.ts';
import { type JudgedTask, makeTasks } from './make-tasks.ts';
import { kindOfName } from './names.ts';
import { kindOf, type Reading } from './reading.ts';
import type { Piece, ScriptInput } from './types.ts';
import { GLUE, gravest } from './verdict.ts';

/** Consecutive statements of a script that share a fate. */
export interface Part {
  text: string;
  lineOffset: number;
  reading: Reading;
  /** It is a clean-tree assertion, and no more. */
  asserts: boolean;
  assertedLater: boolean;
  /** What an earlier part does that is skipped, and that this one needs. */
  obstacle?: string;
}

const APPROVED = 'the config says to run it';

/** A script that cannot be read: undecided, or run as it is when the config says so. */
export function wholePiece({ script, shell, cwd, env, approved }: ScriptInput, reason: string): Piece {
  const facts = { writes: true, readsHistory: false, programs: [], requires: [], tools: [] };
  return {
    command: script.trim(),
    lineOffset: 0,
    label: 'script',
    kind: approved ? 'check' : 'unknown',
    decision: approved ? 'run' : 'undecided',
    reason: approved ? APPROVED : reason,
    unchecked: false,
    glue: false,
    assertsCleanTree: false,
    exports: { env: {}, outputs: {}, path: [], late: /GITHUB_(ENV|OUTPUT|PATH)/.test(script) },
    tasks: approved ? [{ script, shell, cwd, env, path: [], kind: 'check', ...facts }] : [],
  };
}

type Outcome = Pick<Piece, 'kind' | 'decision' | 'reason'> & Partial<Piece>;

function explain({ reason, via }: Reading['verdicts'][number]): string {
  return via && !reason.includes(via) ? `${reason}, in ${readable(via)}` : reason;
}

function summary({ verdicts }: Reading): string {
  const reasons = [
    ...new Set(verdicts.filter(({ role }) => role === 'check' || role === 'generate').map(({ reason }) => reason)),
  ];
  if (reasons.length === 0) return 'it only reads and compares files';
  return reasons.length > 2 ? `${reasons.slice(0, 2).join('; ')}; and ${reasons.length - 2} more` : reasons.join('; ');
}

function skipped({ verdicts }: Reading, kind: Kind, reason: string): Outcome {
  const unchecked = kindOf(verdicts) !== undefined;
  // What a check's own scripts do to the tree is their business, and they put it back.
  const taint = verdicts.find(({ taints, via }) => taints && !(unchecked && via))?.reason;
  return { kind, decision: 'skip', reason, unchecked, taint };
}

/** Why a part does not run, as far as its commands tell. */
function refusal({ reading, asserts, obstacle }: Part, isAsserted: boolean, approved: boolean): Outcome | undefined {
  const { verdicts } = reading;
  const worst = gravest(verdicts) ?? GLUE;
  if (asserts)
    return {
      ...skipped(reading, 'check', 'the tree is compared before and after each step instead'),
      assertsCleanTree: true,
    };
  const kind = worst.role === 'fix' && !isAsserted ? 'unsafe' : worst.role;
  if (kind === 'unsafe' || kind === 'setup' || kind === 'ci-only') {
    return skipped(reading, kind, explain(worst) + (approved ? ', which `run: true` cannot allow' : ''));
  }
  if (approved) return undefined;
  if (obstacle && worst.role !== 'glue') {
    return {
      ...skipped(reading, kindOf(verdicts) ?? 'ci-only', `an earlier line is skipped: ${obstacle}`),
      unchecked: true,
    };
  }
  const doubt =
    verdicts.find(({ role }) => role === 'unknown') ?? verdicts.find(({ role }) => role === 'generate' && !isAsserted);
  if (!doubt) return undefined;
  // Packaging and reports: with no check among them, there is nothing for the user to decide.
  const isLitter = verdicts.every(({ role, litters }) => litters || role === 'glue');
  if (isLitter) return skipped(reading, 'ci-only', explain(doubt));
  const reason = explain(doubt) + (doubt.role === 'generate' ? ', and CI does not compare them' : '');
  return { ...skipped(reading, 'unknown', reason), decision: 'undecided', unchecked: false };
}

function running(part: Part, judged: JudgedTask[], isAsserted: boolean, kind: CheckKind): Outcome {
  const { reading } = part;
  const kept = judged.filter(({ role }) => role !== 'clean-tree');
  const fix = reading.verdicts.find(({ role }) => role === 'fix');
  if (fix && kept.some(({ role }) => role === 'fix'))
    return skipped(reading, 'unsafe', `${explain(fix)}, and has no form that only checks`);
  const isEntangled = kept.some(({ looksAtChanges }) => looksAtChanges);
  const tasks = kept.map(({ task }) => (kindOf(reading.verdicts) ? task : { ...task, kind }));
  if (isEntangled || tasks.length === 0) {
    return {
      ...skipped(reading, kind, 'it asserts a clean tree from inside a script, which uncommitted work would fail'),
      unchecked: true,
    };
  }
  const writes = tasks.some((task) => task.writes);
  const outcome: Outcome = {
    kind,
    decision: 'run',
    reason: summary(reading),
    assertsCleanTree: isAsserted && writes,
    tasks,
  };
  if (!kept.some(({ converted }) => converted)) return outcome;
  const reason = 'CI applies fixes and asserts a clean tree, so this is the form that only checks';
  return { ...outcome, reason, command: tasks.map(({ script }) => script).join(' && ') };
}

function outcomeOf(part: Part, label: string, input: ScriptInput, setting: Setting): Outcome {
  const { text, reading } = part;
  const roles = new Set(reading.verdicts.map(({ role }) => role));
  const isAsserted = part.assertedLater || roles.has('clean-tree');
  const refused = refusal(part, isAsserted, Boolean(input.approved));
  if (refused) return refused;
  const judged = makeTasks(text, input, setting, isAsserted);
  const tasks = judged.map(({ task }) => task);
  const found =
    kindOf(reading.verdicts) ??
    (roles.has('generate')
      ? 'build'
      : roles.has('clean-tree')
        ? undefined
        : glueCheckKind(text, reading, setting.view));
  const kind = found && kindOfName(label) === 'build' && tasks.some(({ writes }) => writes) ? 'build' : found;
  if (input.approved && !roles.has('fix')) {
    const unseen = (task: Task): Task => (task.kind === 'setup' ? { ...task, kind: kind ?? 'check' } : task);
    return { kind: kind ?? 'check', decision: 'run', reason: APPROVED, tasks: tasks.map(unseen) };
  }
  if (kind && part.obstacle)
    return { ...skipped(reading, kind, `an earlier line is skipped: ${part.obstacle}`), unchecked: true };
  if (kind) return running(part, judged, isAsserted, kind);
  const isReport = (roles.has('assert') || roles.has('clean-tree')) && !/GITHUB_(ENV|OUTPUT)/.test(text);
  if (isReport) return skipped(reading, 'ci-only', 'it checks no file of the repository');
  return { kind: 'setup', decision: 'skip', reason: GLUE.reason, glue: true, tasks };
}

export function pieceOf(part: Part, input: ScriptInput, setting: Setting): Piece {
  const label = readable(labelOf(part.reading));
  const exports = exportsOf(part.reading.reached.map(({ command }) => command));
  exports.late ||= part.reading.verdicts.some((verdict) => verdict.exports);
  return {
    command: part.text,
    lineOffset: part.lineOffset,
    label,
    unchecked: false,
    glue: false,
    assertsCleanTree: false,
    exports,
    tasks: [],
    ...outcomeOf(part, label, input, setting),
  };
}
