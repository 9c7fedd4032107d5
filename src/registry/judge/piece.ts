import { posix } from 'node:path';
import { programOf, readable, type SimpleCommand } from '../../shell/command.ts';
import { pathInRepository } from '../../shell/files.ts';
import { managerCall } from '../../shell/package-managers.ts';
import type { Kind } from '../../tools/kind.ts';
import { usageOf } from '../../tools/usage.ts';
import { exportsOf } from './exports.ts';
import { BUILTINS } from './glue.ts';
import type { Setting } from './judge-command.ts';
import { makeTasks } from './make-tasks.ts';
import { kindOfName } from './names.ts';
import { hasFolder } from './paths.ts';
import { kindOf, type Reading } from './reading.ts';
import type { Piece, ScriptInput } from './types.ts';
import { GLUE, gravest, isRunnable } from './verdict.ts';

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

function labelOf({ reached }: Reading): string {
  const own = reached.filter(({ command, trail }) => trail.length === 0 && command.argv.length > 0);
  const first =
    own.find(
      ({ command }) =>
        !BUILTINS.has(programOf(command)) && !command.captured && !/^(mkdir|rm)$/.test(programOf(command)),
    ) ?? own[0];
  if (!first) return 'script';
  const { command, opened } = first;
  const program = programOf(command);
  const call = managerCall(command);
  const stem = (path: string): string => posix.basename(path).replace(/\.\w+$/, '');
  const operand = command.argv
    .slice(1)
    .find((word) => /^[\w.][^=]*$/.test(word) && !/^(run|run-many|affected|exec)$/.test(word));
  if (call) return (call.verb === 'run' || call.verb === 'exec' ? call.operands[0] : undefined) ?? call.verb;
  if (command.argv[0]?.includes('/') && opened) return stem(program);
  if (opened || /^(node|tsx|python3?|ruby|php)$/.test(program)) return operand ? stem(operand) : program;
  const subcommands = usageOf({ tool: program, args: command.argv.slice(1) })?.subcommands.filter(
    (word) => word !== 'run',
  );
  return [stem(program), ...(subcommands ?? (program === 'git' && operand ? [operand] : []))].join('-');
}

/** Without this, a failure has no cause in the files, as in a job that only sums up other jobs' results. */
function readsRepository({ reached, verdicts }: Reading, { view }: Setting): boolean {
  const isHere = (cwd: string, word: string): boolean => {
    const path = pathInRepository(view.root, cwd, word.replace(/\/?[^/]*\*.*/, '') || '.');
    return path !== undefined && (view.tree.files.has(path) || hasFolder(view.tree, path));
  };
  const reads = ({ argv, cwd, input }: SimpleCommand): boolean =>
    (argv[0] === 'git' && /^(grep|ls-files)$/.test(argv[1] ?? '')) ||
    (/^(diff|cmp|grep|rg|find|jq|ls|cat|wc|awk|sed|test|\[)$/.test(argv[0] ?? '') &&
      !input &&
      argv.slice(1).some((word) => word !== '' && isHere(cwd, word)));
  return (
    reached.some(({ command }) => reads(command)) ||
    verdicts.some(({ role, reason }) => role === 'assert' && reason.includes(' code '))
  );
}

function summary(reading: Reading): string {
  const reasons = [...new Set(reading.verdicts.filter(({ role }) => role === 'check').map(({ reason }) => reason))];
  if (reasons.length === 0) return 'it only reads and compares files';
  return reasons.length > 2 ? `${reasons.slice(0, 2).join('; ')}; and ${reasons.length - 2} more` : reasons.join('; ');
}

/** `! grep …` and `test -z "$(…)"` fail on what the files hold, with no `exit` to show it. */
function isBareAssertion(text: string): boolean {
  return /^\s*(! *(git )?(grep|rg) |(test|\[\[?) .*\$\((?!uname|id))/m.test(text);
}

export function pieceOf(part: Part, input: ScriptInput, setting: Setting): Piece {
  const { text, reading, assertedLater, obstacle } = part;
  const { verdicts, reached } = reading;
  const worst: Reading['verdicts'][number] = gravest(verdicts) ?? GLUE;
  const label = readable(labelOf(reading));
  const checkKind = kindOf(verdicts);
  const base = {
    command: text,
    lineOffset: part.lineOffset,
    label,
    unchecked: false,
    glue: false,
    assertsCleanTree: false,
    exports: exportsOf(reached.map(({ command }) => command)),
    tasks: [],
  };
  const reason =
    worst.via && !worst.reason.includes(worst.via) ? `${worst.reason}, in ${readable(worst.via)}` : worst.reason;
  const skip = (kind: Kind, why: string): Piece => {
    const taint = verdicts.find(({ taints }) => taints)?.reason;
    return {
      ...base,
      kind,
      decision: 'skip',
      reason: why,
      unchecked: checkKind !== undefined,
      taint: checkKind && !worst.taints ? undefined : taint,
    };
  };
  if (part.asserts && checkKind === undefined) {
    return { ...skip('check', 'the tree is compared before and after each step instead'), assertsCleanTree: true };
  }
  const isGenerated = verdicts.some(({ role }) => role === 'generate');
  const assertsWithin = verdicts.some(({ role }) => role === 'clean-tree');
  const isAsserted = assertedLater || assertsWithin;
  const isBlocked = ['unsafe', 'setup', 'ci-only'].includes(worst.role) || (worst.role === 'fix' && !isAsserted);
  if (isBlocked) return skip(worst.role === 'fix' ? 'unsafe' : (worst.role as Kind), reason);
  if (obstacle && worst.role !== 'glue')
    return { ...skip(checkKind ?? 'ci-only', `an earlier line is skipped: ${obstacle}`), unchecked: true };
  const doubt = verdicts.find(({ role }) => role === 'unknown' || (role === 'generate' && !isAsserted));
  if (doubt && !input.approved) {
    if (doubt.role === 'generate')
      return { ...skip('unknown', `${reason}, and CI does not compare them`), decision: 'undecided', unchecked: false };
    return { ...skip('unknown', doubt === worst ? reason : doubt.reason), decision: 'undecided', unchecked: false };
  }

  const judged = makeTasks(text, input, setting, isAsserted);
  const kept = judged.filter(({ role }) => role !== 'clean-tree');
  const tasks = kept.map(({ task }) => task);
  const isAssertion =
    (worst.role === 'assert' || isBareAssertion(text)) &&
    !/GITHUB_(ENV|OUTPUT)/.test(text) &&
    readsRepository(reading, setting);
  if (checkKind === undefined && !isGenerated && !isAssertion && !doubt) {
    const isSummary = worst.role !== 'glue' && !/GITHUB_(ENV|OUTPUT)/.test(text);
    return {
      ...skip(isSummary ? 'ci-only' : 'setup', isSummary ? 'it checks no file of the repository' : GLUE.reason),
      glue: !isSummary,
      tasks: isSummary ? [] : tasks,
    };
  }
  if (!input.approved && kept.some(({ role }) => role === 'fix'))
    return skip('unsafe', `${reason}, and has no form that only checks`);
  const isEntangled = assertsWithin && kept.length === judged.length;
  if (!input.approved && (isEntangled || kept.some(({ role }) => !isRunnable(role) && role !== 'generate'))) {
    return {
      ...skip(checkKind ?? 'check', 'it asserts a clean tree from inside a script, which uncommitted work would fail'),
      unchecked: true,
    };
  }
  const isConverted = kept.some(({ converted }) => converted);
  const isBuild = kindOfName(label) === 'build' && tasks.some(({ writes }) => writes);
  return {
    ...base,
    command: isConverted ? tasks.map(({ script }) => script).join(' && ') : text,
    kind: isBuild ? 'build' : (checkKind ?? (isGenerated ? 'build' : 'check')),
    decision: 'run',
    reason: doubt
      ? APPROVED
      : isConverted
        ? 'CI applies fixes and asserts a clean tree, so this is the form that only checks'
        : isGenerated
          ? `${reason}, and CI asserts that none changes`
          : summary(reading),
    assertsCleanTree: isAsserted && !isConverted && tasks.some(({ writes }) => writes),
    tasks: doubt ? tasks.map((task) => (task.tools.length > 0 ? task : { ...task, kind: 'check' })) : tasks,
  };
}
