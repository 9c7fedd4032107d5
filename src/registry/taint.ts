import { posix } from 'node:path';
import { asRecord, type Files, readJson } from '../shell/files.ts';
import { type Draft, happensOnCi, scriptsOf } from './draft.ts';

const COVERAGE_REPORT =
  /\b(coverage|nyc|c8|llvm-cov)\s+(report|xml|html|json|lcov|combine)|check-coverage|tool cover\b|\blcov |merge-reports|(^|\/)coverage$/;

export const LACKS_DOWNLOAD = 'it downloads files that are not made here';

/** It reads what an earlier test run measured. */
export function reportsOnTests({ piece }: Draft): boolean {
  return scriptsOf(piece).some((script) => COVERAGE_REPORT.test(script));
}

/** A step that does not run as on CI, and what it does there. */
export interface Taint {
  draft: Draft;
  does: string;
}

/** Whether `draft` would test something else than on CI, for lack of an earlier step. */
export function spoils({ draft: cause }: Taint, draft: Draft): boolean {
  // Another version's cell runs the check on the tree as it is.
  if (cause.visit.ci.leftOutOf?.some((cell) => !draft.visit.ci.leftOutOf?.includes(cell))) return false;
  // A download that is made here lacks only the measurements of other versions' cells.
  if (cause.transfers) return reportsOnTests(draft);
  if (cause.visit.input || cause.visit.transfer) return true;
  // Another repository beside this one is material for tests. It does not change what a linter sees.
  return !['format', 'lint', 'typecheck'].includes(draft.piece.kind);
}

/** What `draft` does on CI and not here, if later checks depend on it. */
export function taintOf(draft: Draft, earlier: readonly Draft[], files: Files): string | undefined {
  const { piece, tasks, visit, after } = draft;
  if (visit.transfer?.type === 'download') {
    if (draft.transfers)
      return after.some((upload) => upload.visit.job.collapsed)
        ? 'it downloads what other versions measured'
        : undefined;
    return visit.transfer.isCache && after.length === 0 ? undefined : LACKS_DOWNLOAD;
  }
  if (tasks.length > 0 || installsOwnVersion(draft, files)) return undefined;
  const followsEdit = piece.installs?.length && earlier.some(editsDependencies);
  return piece.taint ?? (followsEdit ? 'it installs from a manifest that an earlier step changed' : undefined);
}

function editsDependencies(draft: Draft): boolean {
  const { taint, command, accessory } = draft.piece;
  if (!taint || accessory || !happensOnCi(draft)) return false;
  return /package\.json|pnpm-workspace|ependencies|overrides|resolutions/.test(`${taint} ${command}`);
}

/**
 * A matrix over versions of a dependency collapses like any other. Where its cell installs the newest version or the
 * declared one, the installed version stands in.
 */
function installsOwnVersion({ piece, visit }: Draft, files: Files): boolean {
  const swap =
    /^(?:npm (?:i|install)|(?:pnpm|yarn|bun) add)(?: -[\w-]+)* (@?[^@\s]+)@(latest|\d+)[\d.x]*(?: -[\w-]+)*$/;
  const [, name = '', version] = swap.exec(piece.command.trim()) ?? [];
  if (!version || !visit.job.collapsed) return false;
  const manifest = readJson(files, posix.join(visit.input?.cwd ?? '.', 'package.json'));
  const declared = { ...asRecord(manifest?.dependencies), ...asRecord(manifest?.devDependencies) }[name];
  return typeof declared === 'string' && (version === 'latest' || version === /\d+/.exec(declared)?.[0]);
}
