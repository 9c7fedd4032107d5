import { posix } from 'node:path';
import { asRecord, type Files, readJson } from '../shell/files.ts';
import { DOWNLOADS, type Draft, scriptsOf } from './draft.ts';

const COVERAGE_REPORT =
  /\b(coverage|nyc|c8|llvm-cov)\s+(report|xml|html|json|lcov|combine)|check-coverage|tool cover\b|\blcov |merge-reports|(^|\/)coverage$/;

/** It reads what an earlier test run measured. */
export function reportsOnTests({ piece }: Draft): boolean {
  return scriptsOf(piece).some((script) => COVERAGE_REPORT.test(script));
}

/** Whether `draft` would test something else than on CI, as the earlier `taint` does not run here. */
export function spoils(taint: Draft, draft: Draft): boolean {
  // Another version's cell runs the check on the tree as it is.
  if (taint.visit.ci.leftOutOf?.some((cell) => !draft.visit.ci.leftOutOf?.includes(cell))) return false;
  if (taint.visit.input) return true;
  // Another job's build is made here too. Its measurements, and what an unknown program wants of it, are not.
  if (taint.piece.taint === DOWNLOADS) return reportsOnTests(draft) || draft.piece.decision === 'undecided';
  // Another repository beside this one is material for tests. It does not change what a linter sees.
  return !['format', 'lint', 'typecheck'].includes(draft.piece.kind);
}

/** The file that `draft` names, and that only the earlier `unrun` would have written its output to. */
export function outputReadBy(draft: Draft, unrun: Draft, files: Files): string | undefined {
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
 * A matrix over versions of a dependency collapses like any other. Where its cell installs the newest version or the
 * declared one, the installed version stands in.
 */
export function installsOwnVersion({ piece, visit }: Draft, files: Files): boolean {
  const swap =
    /^(?:npm (?:i|install)|(?:pnpm|yarn|bun) add)(?: -[\w-]+)* (@?[^@\s]+)@(latest|\d+)[\d.x]*(?: -[\w-]+)*$/;
  const [, name = '', version] = swap.exec(piece.command.trim()) ?? [];
  if (!version || !visit.job.collapsed) return false;
  const manifest = readJson(files, posix.join(visit.input?.cwd ?? '.', 'package.json'));
  const declared = { ...asRecord(manifest?.dependencies), ...asRecord(manifest?.devDependencies) }[name];
  return typeof declared === 'string' && (version === 'latest' || version === /\d+/.exec(declared)?.[0]);
}
