import { mergeBase } from '../system/branches.ts';
import { digest } from '../system/hash.ts';
import { buildId } from '../system/package.ts';
import type { Repo } from '../system/repo.ts';
import { stateFile } from '../system/state.ts';
import { listCommit } from '../tree/git-listing.ts';
import { inWorkingTerms } from '../tree/reconcile.ts';
import { changedPaths, type Entry, type Tree } from '../tree/tree.ts';
import { type Filter, passesFilter } from '../workflow/filter.ts';
import { isUnchanged, refFiles, type Watch, watch } from './cache/git-files.ts';
import type { Unfiltered } from './cache/store.ts';
import type { Registry, Step } from './step.ts';

interface LastLook {
  refs: Watch;
  base?: string;
  key: string;
  open: boolean[];
}

/** Skips the steps of workflows that the changes since the base would not trigger. */
export function applyPathFilters(repo: Repo, tree: Tree, { steps, workflows, filters, gates }: Unfiltered): Registry {
  if (filters.length === 0) return { steps, workflows };
  const open = openFilters(repo, tree, filters);
  const kept = new Set<string>();
  for (const step of steps.toReversed()) {
    const passes = !Object.hasOwn(gates, step.id) || gates[step.id]?.some((filter) => open[filter]);
    if (passes || kept.has(step.id)) for (const id of [step.id, ...step.after]) kept.add(id);
  }
  return { steps: steps.map((step) => (kept.has(step.id) ? step : filteredOut(step))), workflows };
}

function filteredOut(step: Step): Step {
  if (step.decision === 'skip' && !step.unchecked) return step;
  const reason = "no changed file passes its workflow's paths filter";
  return { ...step, decision: 'skip', reason, unchecked: false, filtered: true, after: [], imports: [], tasks: [] };
}

function openFilters(repo: Repo, tree: Tree, filters: readonly Filter[]): boolean[] {
  const cache = stateFile<LastLook>(repo, 'cache/path-filters', buildId);
  const last = cache.read();
  const key = digest(tree.id, filters);
  const sameRefs = last?.refs?.paths !== undefined && isUnchanged(last.refs);
  if (sameRefs && last.key === key) return last.open;

  const { refs, base } = sameRefs ? last : { refs: watch(refFiles(repo)), base: mergeBase(repo) };
  const changed = base ? changedPaths(inWorkingTerms(repo, filesOf(repo, base), tree), tree) : [];
  const open = filters.map((filter) => changed.length === 0 || passesFilter(filter, changed));
  cache.tryWrite({ refs, base, key, open });
  return open;
}

function filesOf(repo: Repo, commit: string): Map<string, Entry> {
  const cache = stateFile<[string, Entry][]>(repo, 'cache/base-files', commit);
  const known = cache.read();
  if (Array.isArray(known)) return new Map(known);
  const files = listCommit(repo.root, commit);
  cache.tryWrite([...files]);
  return files;
}
