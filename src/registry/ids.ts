import { posix } from 'node:path';
import { digest } from '../system/hash.ts';
import { toolKey } from '../tools/catalogue.ts';
import type { Draft } from './draft.ts';
import type { Piece } from './judge/types.ts';
import { type Group, tellingEnv } from './repeats.ts';
import { LACKS_DOWNLOAD } from './taint.ts';

const MAX_LENGTH = 40;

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

/** The workflow's own `id:`. Of a split script, it goes to the one part that is a check. */
function givenId({ piece, visit }: Draft): string | undefined {
  const checks = visit.pieces.filter(isPrincipal);
  const isWhole = visit.pieces.length === 1 || (checks.length === 1 && checks[0] === piece);
  return (isWhole && slug(visit.ci.id ?? '')) || undefined;
}

/** Made of the step alone, so that adding another step seldom changes it. */
function stemOf(draft: Draft): string {
  const { piece, visit } = draft;
  const cwd = visit.input?.cwd ?? '.';
  const used = [piece.command, cwd, ...Object.values(visit.input?.env ?? {})].join('\n');
  const cell = !isPrincipal(piece)
    ? []
    : visit.job.labels.filter(
        (label) => label.length <= MAX_LENGTH && used.includes(label) && !piece.command.startsWith(label),
      );
  const [exported] = piece.glue ? Object.keys({ ...piece.exports.env, ...piece.exports.outputs }) : [];
  const name = exported
    ? slug(`set ${exported}`)
    : extend(slug(piece.label) || slug(visit.ci.name ?? '') || 'step', operandsOf(piece), 2);
  const stem = givenId(draft) ?? extend(name, posix.basename(cwd));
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
    .filter((word) => !shared.has(word) && word !== 'run')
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
  const ranked = groups.toSorted(plainerFirst).map((group) => ({ group, stem: stemOf(namerOf(group)) }));
  for (const { group, stem } of ranked) {
    if (taken.has(stem)) continue;
    taken.add(stem);
    owners.set(stem, namerOf(group));
    ids.set(group, stem);
  }
  for (const { group, stem } of ranked.filter((entry) => !ids.has(entry.group))) {
    for (const id of candidates(stem, namerOf(group), owners.get(stem) ?? namerOf(group))) {
      if (taken.has(id)) continue;
      taken.add(id);
      ids.set(group, id);
      break;
    }
  }
  return ids;
}
