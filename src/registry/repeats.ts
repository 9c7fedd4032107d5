import { type Draft, isTriable, runs } from './draft.ts';
import { mentionsVariable, withoutLateValues } from './placeholders.ts';

/** Drafts that are one step. See `speakerOf` for the one that stands for them. */
export type Group = [Draft, ...Draft[]];

/** These change how a tool prints, caches or reports, and not what it finds. */
const INCIDENTAL =
  /^(CI|TERM|(FORCE|NO|PY|CLI|CARGO_TERM)_?COLORS?(_FORCE)?|HUSKY|RUST_BACKTRACE|CARGO_INCREMENTAL|GITHUB_ACTION_PATH|DO_NOT_TRACK)$|TELEMETRY|_LABEL$|_BROWSERS_PATH$|_TOKEN$|^TURBO_|^NX_|^COREPACK_|LOCKFILE|IMMUTABLE|SKIP_.*DOWNLOAD|^PIP_|^(PRIMARY_|DEFAULT_)?(NODE|PYTHON|GO|PNPM)_VERSION$/i;

export function tellingEnv({ visit, piece }: Draft): [string, string][] {
  const tells = (name: string): boolean => !INCIDENTAL.test(name) || mentionsVariable(piece.command, name);
  return Object.entries(visit.input?.env ?? {})
    .map(([name, value]): [string, string] => [name, value.replace(/--max[-_]old[-_]space[-_]size=\d+/, '').trim()])
    .filter(([name, value]) => value !== '' && tells(name) && !withoutLateValues(value).includes('${{'))
    .sort(([a], [b]) => (a < b ? -1 : 1));
}

function commandKey({ piece, visit }: Draft): string {
  // What an action checks is in its inputs.
  const inputs = visit.ci.type === 'action' && piece.unchecked && withoutLateValues(JSON.stringify(visit.ci.inputs));
  return JSON.stringify([piece.command.trim().replace(/[ \t]+$/gm, ''), visit.input?.cwd, inputs]);
}

/** A flag such as `pipefail` can change the verdict only of a script with several commands. */
function shellKey({ piece, visit }: Draft): string[] | undefined {
  return /[|;\n]/.test(piece.command.trim()) ? visit.input?.shell : undefined;
}

/** Gathers the drafts that would do the same thing, in CI's order. */
export function groupRepeats(drafts: readonly Draft[]): Group[] {
  const listedAnyway = new Set(drafts.filter(({ verdict }) => !verdict.redundant).map(commandKey));
  const groups = new Map<string, Group>();
  const numbers = new Map<Draft, number>();
  for (const draft of drafts) {
    const { decision, redundant, unchecked } = draft.verdict;
    if (redundant && listedAnyway.has(commandKey(draft))) continue;
    const path = draft.visit.ci.type === 'run' ? draft.visit.ci.path : [];
    const imports = draft.imports.map((source) => numbers.get(source));
    const setting =
      draft.tasks.length > 0 || decision === 'undecided' ? [tellingEnv(draft), shellKey(draft), path, imports] : [];
    // A part of a script is shown without the `cd` before it, which its tasks have.
    const tried = draft.piece.decision === 'undecided' ? draft.piece.tasks.map(({ cwd, script }) => [cwd, script]) : [];
    // What a Docker action runs is in its inputs.
    const { ci } = draft.visit;
    const call = ci.type === 'action' && unchecked ? [ci.inputs.entrypoint, ci.inputs.args] : [];
    const key = JSON.stringify([
      commandKey(draft),
      call,
      decision,
      unchecked,
      setting,
      decision === 'undecided' && tried,
    ]);
    if (!groups.get(key)?.push(draft)) groups.set(key, [draft]);
    numbers.set(draft, numbers.get(groups.get(key)?.[0] ?? draft) ?? numbers.size);
  }
  return [...groups.values()];
}

/** A command that is a check in one place and preparation in another is a check. */
export function speakerOf(group: Group): Draft {
  return (
    group.find((draft) => runs(draft) && draft.verdict.kind !== 'setup') ??
    group.find(runs) ??
    group.find(isTriable) ??
    group[0]
  );
}
