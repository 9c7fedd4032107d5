import type { Step } from '../../registry/step.ts';
import { count } from '../../system/text.ts';
import type { Ledger } from '../ledger.ts';
import type { Candidate } from './passes.ts';

export function whyReused(held: readonly Candidate[], ranOnThisTree: boolean): string {
  if (ranOnThisTree) return 'it ran on this content';
  if (held.some(({ head }) => head.gap)) return 'it passed earlier on the same inputs';
  const files = Math.max(...held.map(({ head }) => head.fileCount));
  if (held.some(({ head }) => head.bounds.code)) return 'no code file, nor anything else that it reads, has changed';
  return `nothing that it reads (${count(files, 'file')}) has changed since it passed`;
}

/** `changedFiles` are those that differ from where the step last passed; `undefined` when it never has. */
export function whyOwed(ledger: Ledger, step: Step, changedFiles: readonly string[] | undefined): string {
  const task = ledger.keysOf(step).find((each) => !ledger.passes.holding(each));
  const [nearest] = task ? ledger.passes.candidates(task) : [];
  if (!nearest) {
    if (!changedFiles) return 'it has not passed here yet';
    return changedSince(changedFiles) ?? 'its command, tools, dependencies or local settings changed since it passed';
  }
  const { head, differences } = nearest;
  const isOtherTree = ledger.record.passes[task?.key ?? ''] !== nearest.pass;
  if (!head.gap || !isOtherTree) return changedSince([...new Set(differences.map(({ what }) => what))]) ?? '';
  const changed = changedSince(changedFiles ?? []) ?? 'files changed since it passed';
  return step.inputs ? changed : `${changed}; every file counts, as its inputs are hidden by ${head.gap}`;
}

function changedSince([first, ...rest]: readonly string[]): string | undefined {
  return first && `${first}${rest.length > 0 ? ` and ${rest.length} more` : ''} changed since it passed`;
}
