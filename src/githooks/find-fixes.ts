import { lstatSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { listIndex } from '../tree/git-listing.ts';
import { indexTree } from '../tree/stored.ts';
import type { PlannedStep } from '../verify/events.ts';
import { visitRoom } from '../verify/run/visit.ts';
import { narrowTask } from '../verify/scope/narrow-task.ts';
import type { Verifier } from '../verify/verifier.ts';
import { fixerOf, runFixers } from './fixers.ts';
import type { Fix } from './stage-fixes.ts';

const MAX_FIXED_BYTES = 16 << 20;

export interface FixRequest {
  /** The commit's steps that have a fixer, and those of them that have not passed. */
  fixable: readonly PlannedStep[];
  unsettled: readonly PlannedStep[];
  /** Only the changes to these files count. */
  paths: readonly string[];
}

/** In a room, as a fixer may rewrite any file, and may be killed halfway through one. */
export async function findFixes(verifier: Verifier, request: FixRequest, signal: AbortSignal): Promise<Fix[]> {
  const { fixable, unsettled, paths } = request;
  const { project, walk } = verifier;
  const fixers = fixable
    // A linter's fix may need formatting, even where the formatter had passed.
    .flatMap((step) => step.tasks.filter((task) => unsettled.includes(step) || task.kind === 'format'))
    .flatMap((task) => narrowTask(task, paths, project.tree) ?? task)
    .flatMap((task) => fixerOf(task) ?? []);
  const inIndex = listIndex(project.repo.root).files;
  // Without the types that its builds make, a linter would fix what is not wrong.
  const host = unsettled.findLast(({ tasks }) => tasks.some(({ kind }) => kind === 'lint')) ?? unsettled[0];
  let fixes: Fix[] = [];
  if (!host) return fixes;

  await visitRoom(verifier, host, { signal }, async (room, { state }) => {
    const checkout = room.disk(room.folder);
    // What CI's own steps make of a file is not to be committed.
    const originals = paths
      .filter((path) => !state.contents.changes.has(path))
      .map((path) => ({ path, staged: inIndex.get(path), before: read(checkout, path) }));
    if (!(await runFixers(fixers, room, walk.sources.fingerprints.caller, signal))) return;
    if (indexTree(project.repo, project.working).id !== project.tree.id) return;
    fixes = originals.flatMap(({ path, staged, before }) => {
      const after = read(checkout, path);
      if (!staged?.startsWith('100') || !before || !after || before.equals(after)) return [];
      // An emptied file is what a fixer leaves on a full disk.
      return after.length === 0 && before.toString().trim() !== '' ? [] : [{ path, staged, before, after }];
    });
  });
  return fixes;
}

function read(checkout: string, path: string): Buffer | undefined {
  const file = join(checkout, path);
  const stats = lstatSync(file, { throwIfNoEntry: false });
  return stats?.isFile() && stats.size <= MAX_FIXED_BYTES ? readFileSync(file) : undefined;
}
