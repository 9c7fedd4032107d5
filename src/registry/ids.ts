import { posix } from 'node:path';
import { digest } from '../system/hash.ts';
import { toolKey } from '../tools/catalogue.ts';
import type { Draft } from './draft.ts';
import type { Piece } from './judge/types.ts';
import { type Group, tellingEnv } from './repeats.ts';
import { LACKS_DOWNLOAD } from './taint.ts';

const MAX_LENGTH = 40;
/** Leaves room for what tells two steps of one name apart. */
const MAX_NAME_LENGTH = 32;
const SMALL_WORD = /^(run|an?|the|that|to|of|for|in|on|with|and|is|are|be|if)$/;
const SHELL_KEYWORD = /^(if|then|else|elif|fi|do|done|esac);?$/;

function slug(text: string): string {
  const words =
    text
      .normalize('NFKD')
      .toLowerCase()
      .replace(/\$\{\{.*?\}\}|\p{M}/gu, '')
      .match(/[a-z0-9]+/g) ?? [];
  return words.join('-').slice(0, MAX_LENGTH).replace(/-$/, '');
}

/** `base`, and those words of `addition` that it lacks. */
function extend(base: string, addition: string, mostWords = 3): string {
  const has = new Set(base.split('-'));
  const words = [...new Set(slug(addition).split('-'))].filter((word) => word && !has.has(word));
  return slug([base, ...words.slice(0, mostWords)].join('-'));
}

/** It is neither skipped nor there for the sake of another step. */
function isPrincipal({ decision, accessory }: Piece): boolean {
  return decision !== 'skip' && !accessory;
}

function namerOf(group: Group): Draft {
  return group.find(({ piece }) => isPrincipal(piece)) ?? group[0];
}

/**
 * The plain words that follow a tool, up to its first option: `src` in `eslint src --quiet`. For a package script,
 * its options too, so that only the bare call ever has the bare name.
 */
function operandsOf(piece: Piece): string {
  const { command, label } = piece;
  const name = slug(label).split('-').at(-1) ?? '';
  const words = !isPrincipal(piece) || command.trim().includes('\n') ? [] : command.trim().split(/\s+/);
  const at = words.findIndex((word) => slug(word).split('-').includes(name));
  const rest = at < 0 ? [] : words.slice(at + 1);
  if (/^(npm|pnpm|yarn|bun)$/.test(words[0] ?? '') && !toolKey(label) && rest.some((word) => word.startsWith('-'))) {
    return rest.join(' ').replace(/--(workspace|filter|if-present|shard\S*)/g, '');
  }
  const end = rest.findIndex((word) => !/^[\w.][\w./:-]*$/.test(word));
  const operands = rest.slice(0, end < 0 ? undefined : end).filter((word) => word !== 'run');
  return operands.map((word) => posix.parse(word).name).join(' ');
}

/** Of a split script, the step's `id:` and name go to the one part that is a check. */
function standsForStep({ piece, visit }: Draft): boolean {
  const checks = visit.pieces.filter(isPrincipal);
  return visit.pieces.length === 1 || (checks.length === 1 && checks[0] === piece);
}

function givenId(draft: Draft): string | undefined {
  return (standsForStep(draft) && slug(draft.visit.ci.id ?? '')) || undefined;
}

/** The step's name without its small words, cut between two words. */
function givenName(draft: Draft): string {
  const name = standsForStep(draft) ? (draft.visit.ci.name ?? '') : '';
  const words = name
    .replace(/\$\{\{.*?\}\}/g, '')
    .split(/[^\p{L}\p{N}]+/u)
    .map(slug)
    .filter((word) => word && !SMALL_WORD.test(word));
  return slug(
    words
      .slice(0, 4)
      .filter((_, index) => index === 0 || words.slice(0, index + 1).join('-').length <= MAX_NAME_LENGTH)
      .join('-'),
  );
}

/** Its command says too little to name it. */
function isVague({ piece }: Draft): boolean {
  return piece.subject !== undefined && !(piece.label === 'git' && operandsOf(piece));
}

/**
 * The drafts whose `id:` stands in an action that is called in several ways, and so fits each call alike. With each,
 * the values of its own variables that set its call apart.
 */
function sharedIds(drafts: readonly Draft[]): Map<Draft, string> {
  const byPlace = new Map<string, Draft[]>();
  for (const draft of drafts) {
    const { file, line } = draft.visit.ci.place;
    if (!givenId(draft) || !/(^|\/)action\.ya?ml$/.test(file)) continue;
    if (!byPlace.get(`${file}:${line}`)?.push(draft)) byPlace.set(`${file}:${line}`, [draft]);
  }
  const shared = new Map<Draft, string>();
  for (const calls of byPlace.values()) {
    const varies = (read: (call: Draft) => unknown): boolean => new Set(calls.map(read)).size > 1;
    const { ci } = (calls[0] as Draft).visit;
    const names = (ci.type === 'run' ? ci.ownEnv : []).filter((name) => varies(({ visit }) => visit.ci.env[name]));
    if (names.length === 0 && !varies(({ piece }) => piece.command)) continue;
    for (const call of calls) shared.set(call, names.map((name) => call.visit.ci.env[name]).join(' '));
  }
  return shared;
}

/** For each call of an action that is called in several ways: its name, or else the inputs that set it apart. */
function distinctCalls(drafts: readonly Draft[]): Map<Draft, string> {
  const inputsOf = ({ visit: { ci } }: Draft): Record<string, string> => (ci.type === 'action' ? ci.inputs : {});
  const calls = drafts.filter((draft) => draft.visit.ci.type === 'action' && draft.piece.unchecked && !givenId(draft));
  return new Map(
    calls.map((call) => {
      const others = calls.filter((other) => other !== call && other.piece.label === call.piece.label);
      const own = Object.entries(inputsOf(call)).filter(([key, value]) =>
        others.some((other) => inputsOf(other)[key] !== value),
      );
      if (own.length === 0) return [call, ''];
      const isNamed = givenName(call) && others.every((other) => givenName(other) !== givenName(call));
      return [
        call,
        isNamed ? givenName(call) : own.map(([, value]) => value.replace(/^(npm|pnpm|yarn)( run)? /, '')).join(' '),
      ];
    }),
  );
}

/** Made of the step alone, so that adding another step seldom changes it. */
function stemOf(draft: Draft, ownId: string | undefined): string {
  const { piece, visit } = draft;
  const cwd = visit.input?.cwd ?? '.';
  const used = [piece.command, cwd, ...Object.values(visit.input?.env ?? {})].join('\n');
  const cell = !isPrincipal(piece)
    ? []
    : visit.job.labels.filter(
        (label) => label.length <= MAX_LENGTH && used.includes(label) && !piece.command.startsWith(label),
      );
  const [exported] = piece.glue ? Object.keys({ ...piece.exports.env, ...piece.exports.outputs }) : [];
  const label = slug(piece.label) || slug(visit.ci.name ?? '') || 'step';
  const described = isVague(draft)
    ? givenName(draft) || extend(label, piece.subject ?? '')
    : extend(label, operandsOf(piece), 2);
  const name = exported ? slug(`set ${exported}`) : described;
  const stem = ownId ?? extend(name, posix.basename(cwd));
  const shard = cell.flatMap((label) => /\b\d+(?=\/\d+\b)/.exec(label) ?? label);
  return extend(stem, shard.join(' '), 4);
}

/** Of steps with one stem, the plainest keeps it, wherever it stands and whatever other jobs can hand it. */
function plainness(draft: Draft): number[] {
  const { piece, verdict, after } = draft;
  const testsEditedTree = after.some((earlier) => earlier.piece.taint && earlier.piece.kind === 'setup');
  return [
    Number(
      (verdict.decision === 'skip' && !verdict.reason.endsWith(LACKS_DOWNLOAD)) ||
        !isPrincipal(piece) ||
        testsEditedTree,
    ),
    Number(!isPrincipal(piece)),
    Number(!givenId(draft)),
    piece.command.length,
    tellingEnv(draft).length,
  ];
}

function plainerFirst(a: Group, b: Group): number {
  const [left, right] = [plainness(namerOf(a)), plainness(namerOf(b))];
  return left.map((value, index) => value - (right[index] ?? 0)).find(Boolean) ?? 0;
}

function* candidates(stem: string, draft: Draft, owner: Draft): Generator<string> {
  const { piece, visit } = draft;
  const shared = new Set(owner.piece.command.split(/\s+/));
  const own = piece.command
    .split(/\s+/)
    .filter((word) => !shared.has(word) && word !== 'run' && !SHELL_KEYWORD.test(word))
    .join(' ');
  const sharedEnv = new Set(tellingEnv(owner).map(String));
  const ownEnv = tellingEnv(draft).filter((pair) => !sharedEnv.has(String(pair)));
  if (!piece.command.includes('\n') && !piece.command.startsWith('uses:')) {
    yield extend(stem, own, 2);
    yield extend(stem, own, 4);
  }
  const inJob = extend(stem, visit.job.id.split('/').at(-1) ?? '');
  yield inJob;
  yield extend(stem, ownEnv.flat().join(' '));
  yield extend(stem, posix.parse(visit.job.workflow).name);
  yield extend(stem, visit.ci.name ?? '');
  const hash = digest(piece.command.replace(/late-\d+/g, ''), visit.input?.cwd, visit.job.id).slice(0, 4);
  yield `${stem}-${hash}`;
  for (let number = 2; ; number++) yield `${stem}-${hash}-${number}`;
}

/** A short id for each group, which is safe as a file name. None is one of `reserved`. */
export function assignIds(groups: readonly Group[], reserved: readonly string[]): Map<Group, string> {
  const ids = new Map<Group, string>();
  const owners = new Map<string, Draft>();
  const taken = new Set(reserved);
  const shared = sharedIds(groups.flat());
  const calls = distinctCalls(groups.map(namerOf));
  const ranked = groups.toSorted(plainerFirst).map((group) => {
    const draft = namerOf(group);
    const ownId = shared.has(draft) ? undefined : givenId(draft);
    // A step named "Test" must not take the id of `npm test`.
    const givesWay = !ownId && (isVague(draft) || shared.has(draft));
    return { group, stem: extend(stemOf(draft, ownId), shared.get(draft) ?? calls.get(draft) ?? ''), givesWay };
  });
  for (const round of [ranked.filter(({ givesWay }) => !givesWay), ranked.filter(({ givesWay }) => givesWay)]) {
    for (const { group, stem } of round) {
      if (taken.has(stem)) continue;
      taken.add(stem);
      owners.set(stem, namerOf(group));
      ids.set(group, stem);
    }
    for (const { group, stem } of round.filter((entry) => !ids.has(entry.group))) {
      for (const id of candidates(stem, namerOf(group), owners.get(stem) ?? namerOf(group))) {
        if (taken.has(id)) continue;
        taken.add(id);
        ids.set(group, id);
        break;
      }
    }
  }
  return ids;
}
