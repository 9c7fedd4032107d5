import { lstatSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { PlannedStep } from '../verify/events.ts';
import type { Project } from '../verify/project.ts';
import { runSteps } from '../verify/run-steps.ts';
import { narrowTask } from '../verify/scope/narrow-task.ts';
import { fixerOf, runFixers } from './fixers.ts';
import { storedContent } from './run-on-content.ts';
import { withScratchCheckout } from './scratch/checkout.ts';
import type { Fix } from './stage-fixes.ts';

const MAX_FIXED_BYTES = 16 << 20;

export interface FixRequest {
  /** The commit's steps that have a fixer, and those of them that have not passed. */
  fixable: readonly PlannedStep[];
  unsettled: readonly PlannedStep[];
  /** Only the changes to these files count. */
  paths: readonly string[];
}

/** Always in the scratch checkout: a fixer may rewrite any file, and may be killed halfway through one. */
export async function findFixes(project: Project, request: FixRequest, signal: AbortSignal): Promise<Fix[]> {
  const { fixable, unsettled, paths } = request;
  const fixers = fixable
    // A linter's fix may need formatting, even where the formatter had passed.
    .flatMap((step) => step.tasks.filter((task) => unsettled.includes(step) || task.kind === 'format'))
    .flatMap((task) => narrowTask(task, paths, project.tree) ?? task)
    .flatMap((task) => fixerOf(task) ?? []);
  const content = storedContent(project);
  return withScratchCheckout(project.repo, content, async (checkout) => {
    // This brings the builds that they need. Without its types, a linter would fix what is not wrong.
    const needy = unsettled.filter((step) => step.after.length > 0 && step.tasks.some(({ kind }) => kind === 'lint'));
    if (needy.length > 0) {
      const { steps, modified } = await runSteps(project, needy, { checkout, signal });
      if (modified.length > 0 || steps.some(({ status }) => status === 'blocked')) return [];
    }
    const originals = paths.map((path) => ({ path, staged: content.files.get(path), before: read(checkout, path) }));
    if (!(await runFixers(project, fixers, checkout, signal))) return [];
    return originals.flatMap(({ path, staged, before }) => {
      const after = read(checkout, path);
      if (!staged?.startsWith('100') || !before || !after || before.equals(after)) return [];
      // An emptied file is what a fixer leaves on a full disk.
      return after.length === 0 && before.toString().trim() !== '' ? [] : [{ path, staged, before, after }];
    });
  });
}

function read(checkout: string, path: string): Buffer | undefined {
  const file = join(checkout, path);
  const stats = lstatSync(file, { throwIfNoEntry: false });
  return stats?.isFile() && stats.size <= MAX_FIXED_BYTES ? readFileSync(file) : undefined;
}
