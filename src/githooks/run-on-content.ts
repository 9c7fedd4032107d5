import { resolveCommit } from '../system/branches.ts';
import { moveRoot } from '../system/move-root.ts';
import { Problem } from '../system/problem.ts';
import { listCommit, listIndex } from '../tree/git-listing.ts';
import { changedPaths } from '../tree/tree.ts';
import type { PlannedStep } from '../verify/events.ts';
import { Ledger } from '../verify/ledger.ts';
import { preflight } from '../verify/preflight.ts';
import { type Project, projectAt, TreeChanged } from '../verify/project.ts';
import { runSteps } from '../verify/run-steps.ts';
import type { HookOptions, HookResult } from './events.ts';
import { lacksPackages } from './lacks-packages.ts';
import type { Owed } from './owed.ts';
import { type Stored, withScratchCheckout } from './scratch/checkout.ts';

type Content = Owed['project'];

/** Runs steps on the index or a commit: in the working tree when they could not tell the two apart, else outside it. */
export async function runOnContent(
  project: Content,
  wanted: readonly PlannedStep[],
  options: HookOptions & { failFast?: boolean },
): Promise<HookResult> {
  const ledger = await Ledger.open(project);
  const skipped = wanted.filter(({ tasks }) =>
    tasks.some((task) => ledger.usesNode(task) && lacksPackages(project, task.cwd)),
  );
  if (skipped.length > 0) options.onEvent({ type: 'not-installed', steps: skipped.map(({ id }) => id) });
  const steps = wanted.filter((step) => !skipped.includes(step) && !ledger.hasPassed(step));
  if (steps.length === 0) return undefined;

  const inPlace = await indistinguishable(project, ledger, steps);
  try {
    if (inPlace) return await runSteps(inPlace, steps, options);
  } catch (error) {
    if (!(error instanceof TreeChanged)) throw error;
  }
  await preflight(ledger, steps);
  options.onEvent({ type: 'scratch', differing: changedPaths(project.tree, project.working) });
  return withScratchCheckout(project.repo, storedContent(project), async (checkout) => {
    const result = await runSteps(project, steps, { ...options, checkout });
    // A path in a failure should open the user's file, not the copy.
    const moved = result.steps.map((step) => ({
      ...step,
      clues: step.clues?.map((clue) => moveRoot(clue, checkout, project.repo.root)),
      tail: step.tail && moveRoot(step.tail, checkout, project.repo.root),
    }));
    return { ...result, steps: moved };
  });
}

/** Git's own entries for the content, without what a sparse checkout leaves out or `git add -N` only announces. */
export function storedContent({ repo, tree, rev }: Project): Stored {
  const listed = rev ? listCommit(repo.root, rev) : listIndex(repo.root).files;
  const files = new Map([...listed].filter(([path]) => tree.files.has(path)));
  return { files, head: rev ?? resolveCommit(repo, 'HEAD') };
}

/** The working tree's project, if a pass there is the same pass as on the content. */
async function indistinguishable(
  project: Content,
  ledger: Ledger,
  steps: readonly PlannedStep[],
): Promise<Project | undefined> {
  const { repo, tree, working, config, rev } = project;
  const readsHistory = steps.some(({ tasks }) => tasks.some((task) => task.readsHistory));
  if (readsHistory && rev && rev !== resolveCommit(repo, 'HEAD')) return undefined;
  if (tree.id === working.id) return project;
  if (!config.docs && !steps.every((step) => step.inputs)) return undefined;
  try {
    const onDisk = await projectAt(repo, working);
    const other = await Ledger.open(onDisk);
    const keys = (each: Ledger): string => JSON.stringify(steps.map((step) => each.keysOf(step)));
    return keys(other) === keys(ledger) ? onDisk : undefined;
  } catch (error) {
    // An uncommitted mistake in the config or a workflow is no fault of this content.
    if (error instanceof Problem) return undefined;
    throw error;
  }
}
