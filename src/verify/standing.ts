import { readRecord } from '../record/store.ts';
import type { Step } from '../registry/step.ts';
import { loadTree } from '../tree/saved.ts';
import { changedPaths, type Tree } from '../tree/tree.ts';
import { Ledger } from './ledger.ts';
import { isFilteredOut, type Project, runnableSteps, workingTreeOf } from './project.ts';
import { whyOwed, whyReused } from './reuse/reasons.ts';

export interface StepStanding {
  id: string;
  command: string;
  /** `optional`: it has not passed, and CI goes on when it fails. */
  state: 'passed' | 'owed' | 'optional';
  /** Why it is owed or reused. */
  reason: string;
  /** Of a pass: whether it was run on this very tree, and how long it took. */
  ran?: boolean;
  ms?: number;
}

export interface Standing {
  /** There is something to check, and none of it is owed. */
  verified: boolean;
  owed: string[];
  /** The files that differ from where an owed step last passed; for a step that never has, from the base. */
  changed: string[];
  steps: StepStanding[];
}

/** The steps that this content must still pass. Cheaper than `standing`. */
export async function owedSteps(project: Project, { countScoped = false } = {}): Promise<Step[]> {
  const ledger = await Ledger.open(project);
  const hasPassed = (step: Step): boolean => (countScoped ? ledger.hasPassed(step) : ledger.hasPassedInFull(step));
  return runnableSteps(project).filter((step) => !step.continueOnError && !hasPassed(step));
}

/** Why each step is owed or reused. Unlike `standing`, it asks Git nothing. */
export async function stepStandings(project: Project): Promise<StepStanding[]> {
  return standingsIn(await Ledger.open(project), changeFinder(project));
}

async function standingsIn(ledger: Ledger, changesSince: ChangeFinder): Promise<StepStanding[]> {
  const steps: StepStanding[] = [];
  for (const step of runnableSteps(ledger.project)) {
    if (ledger.hasPassedInFull(step)) {
      steps.push(passedStanding(ledger, step));
      continue;
    }
    const last = ledger.record.steps[step.id]?.tree;
    const reason = ledger.hasPassed(step)
      ? 'only a scoped run passed it'
      : whyOwed(ledger, step, last === undefined ? undefined : await changesSince(last));
    steps.push({ id: step.id, command: step.command, state: step.continueOnError ? 'optional' : 'owed', reason });
  }
  return steps;
}

export async function standing(project: Project): Promise<Standing> {
  const ledger = await Ledger.open(project);
  const changesSince = changeFinder(project);
  const steps = await standingsIn(ledger, changesSince);
  const owed = steps.filter(({ state }) => state === 'owed').map(({ id }) => id);
  const changed = new Set<string>();
  for (const id of owed) for (const file of await changesSince(ledger.record.steps[id]?.tree)) changed.add(file);
  return {
    verified: owed.length === 0 && (isFilteredOut(project) || steps.some(({ state }) => state === 'passed')),
    owed,
    changed: [...changed].sort(),
    steps,
  };
}

function passedStanding(ledger: Ledger, step: Step): StepStanding {
  const last = ledger.record.steps[step.id];
  const ran = last?.tree === ledger.project.tree.id && last.status === 'passed';
  const held = ledger.keysOf(step).flatMap((task) => ledger.passes.holding(task) ?? []);
  const ms = held.reduce((sum, { pass }) => sum + pass.ms, 0);
  return { id: step.id, command: step.command, state: 'passed', reason: whyReused(held, ran), ran, ms };
}

type ChangeFinder = (treeId: string | undefined) => Promise<string[]>;

/** Most steps last passed on the same tree, so each tree is compared once. */
function changeFinder(project: Project): ChangeFinder {
  const known = new Map<string | undefined, string[]>();
  return async (treeId) => {
    if (!known.has(treeId)) {
      const before = (treeId && loadTree(project.repo, treeId)) || (await baseTree(project));
      known.set(treeId, before ? changedPaths(before, project.tree) : [...project.tree.files.keys()].sort());
    }
    return known.get(treeId) ?? [];
  };
}

async function baseTree(project: Project): Promise<Tree | undefined> {
  const [{ mergeBase, resolveCommit }, { commitTree }] = await Promise.all([
    import('../system/branches.ts'),
    import('../tree/stored.ts'),
  ]);
  const base = mergeBase(project.repo, project.rev) ?? resolveCommit(project.repo, project.rev ?? 'HEAD');
  return base ? commitTree(project.repo, base, project.working ?? project.tree) : undefined;
}

/**
 * The content on which the step last passed whole, if that pass would hold today: with this command, these tools and
 * these dependencies.
 */
export async function lastPassedTree(project: Project, step: Step): Promise<Tree | undefined> {
  const id = readRecord(project.repo).steps[step.id]?.tree;
  const tree = id ? loadTree(project.repo, id) : undefined;
  if (!tree) return undefined;
  const then = await Ledger.open({ ...project, tree, working: await workingTreeOf(project) });
  return then.hasPassed(step) ? tree : undefined;
}
