import { posix } from 'node:path';
import type { Files } from '../shell/files.ts';
import { type Draft, happensOnCi, scriptsOf, writes } from './draft.ts';
import { kindOfName } from './judge/names.ts';

const DOWNLOADS = /\b(curl|wget|git (clone|submodule|lfs)|gh \w+ download)\b|^uses: \S*download/;

function isUnrun(draft: Draft): boolean {
  return draft.tasks.length === 0 && !draft.transfers && happensOnCi(draft);
}

/** It is a build, a generator, a download or a server, or it is not known what it does. */
function provides({ piece, verdict, visit }: Draft): boolean {
  const isBuild = visit.ci.type === 'run' && kindOfName(piece.label) === 'build';
  const isUndecided = verdict.decision === 'undecided' || piece.decision === 'undecided';
  const isOpaque = visit.ci.type === 'run' && piece.unchecked && !piece.holdsCheck && !piece.glue;
  return isUndecided || isOpaque || isBuild || piece.provides || DOWNLOADS.test(piece.command);
}

/** Those of `earlier`, and of the steps behind their downloads, that do not run and could make what `draft` needs. */
export function missingBefore(draft: Draft, earlier: readonly Draft[]): Draft[] {
  if (draft.piece.kind === 'format') return [];
  return earlier.flatMap((other) => {
    if (other.visit.transfer?.type === 'download') return other.missing;
    return isUnrun(other) && provides(other) ? [other] : [];
  });
}

/** The file that `draft` names, and that only the earlier `unrun` would have written its output to. */
function outputReadBy(draft: Draft, unrun: Draft, files: Files): string | undefined {
  const writtenBy = ({ piece }: Draft): string[] =>
    piece.command.match(/(?<=(>|\btee( -a)?) *["']?)\w[\w./-]*\.\w+/g) ?? [];
  const words = draft.piece.command.split(/[^\w./-]+/).map((word) => posix.normalize(word));
  return writtenBy(unrun).find(
    (path) =>
      words.includes(path) &&
      !writtenBy(draft).includes(path) &&
      !files.files.has(posix.join(unrun.visit.input?.cwd ?? '.', path)),
  );
}

/**
 * Whether a file that a utility needs, and that the repository lacks, comes from a step that does not run. Otherwise
 * an earlier step makes it here, or it is gone and the utility fails as on CI.
 */
function comesFromUnrun(path: string, draft: Draft, earlier: readonly Draft[]): boolean {
  const name = posix.basename(path);
  const names = ({ piece }: Draft): boolean =>
    scriptsOf(piece).some((script) => script.split(/[^\w.*+@-]+/).includes(name));
  const writers = earlier.filter(writes);
  if (writers.some(names)) return false;
  const unrun = earlier.filter(isUnrun);
  if (unrun.some(names) && !draft.piece.tasks.some(({ tools }) => tools.length > 0)) return true;
  if (!draft.piece.glue) return false;
  if (/^[/~…]/.test(path) || writers.some(({ rebuilds }) => rebuilds)) return true;
  const mayMake = (other: Draft): boolean => provides(other) || other.verdict.unchecked;
  const isBuilt = writers.some(({ piece }) => !piece.glue && piece.accessory !== 'install');
  // A build may well make a folder, but hardly the archive that follows a download.
  return unrun.some(mayMake) && (!isBuilt || unrun.includes(earlier.at(-1) as Draft));
}

/** A file that `draft` needs and that only a step which does not run here would make. */
export function lackedFile(draft: Draft, earlier: readonly Draft[], files: Files): string | undefined {
  const outputs = earlier.filter(isUnrun).map((unrun) => outputReadBy(draft, unrun, files));
  const { absent = [], tasks } = draft.piece;
  return outputs.find(Boolean) ?? absent.find((path) => tasks.length > 0 && comesFromUnrun(path, draft, earlier));
}
