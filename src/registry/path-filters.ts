import type { Repo } from '../system/repo.ts';
import type { Tree } from '../tree/tree.ts';
import { passesFilter } from '../workflow/filter.ts';
import type { Unfiltered } from './cache/store.ts';
import { changedSinceBase } from './since-base.ts';
import type { Registry, Step } from './step.ts';

/** Skips the steps of workflows that the changes since the base would not trigger. */
export function applyPathFilters(
  repo: Repo,
  tree: Tree,
  { steps, jobs, workflows, filters, gates }: Unfiltered,
  rev?: string,
): Registry {
  const changed = changedSinceBase(repo, tree, rev);
  if (changed.length === 0) return { steps, jobs, workflows };
  const open = filters.map((filter) => passesFilter(filter, changed));
  const kept = new Set<string>();
  for (const step of steps.toReversed()) {
    const passes = !Object.hasOwn(gates, step.id) || gates[step.id]?.some((filter) => open[filter]);
    if (passes || kept.has(step.id)) for (const id of [step.id, ...step.after]) kept.add(id);
  }
  return { steps: steps.map((step) => (kept.has(step.id) ? step : filteredOut(step))), jobs, workflows };
}

function filteredOut(step: Step): Step {
  if (step.decision === 'skip' && !step.unchecked) return step;
  const reason = "no changed file passes its workflow's paths filter";
  return { ...step, decision: 'skip', reason, unchecked: false, filtered: true, after: [], imports: [], tasks: [] };
}
