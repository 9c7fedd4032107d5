import { mergeBase } from '../system/branches.ts';
import { buildId } from '../system/package.ts';
import type { Repo } from '../system/repo.ts';
import { stateFile } from '../system/state.ts';
import { listCommit } from '../tree/git-listing.ts';
import { inWorkingTerms } from '../tree/reconcile.ts';
import { changedPaths, type Entry, type Tree } from '../tree/tree.ts';
import { isUnchanged, refFiles, type Watch, watch } from './cache/git-files.ts';

interface LastLook {
  refs: Watch;
  base?: string;
  treeId: string;
  changed: string[];
}

/** What a pull request of this content would change; nothing without a base. Git is asked only after a ref moved. */
export function changedSinceBase(repo: Repo, tree: Tree, rev?: string): string[] {
  if (rev) return changedSince(mergeBase(repo, rev), repo, tree);
  const cache = stateFile<LastLook>(repo, 'cache/since-base', buildId);
  const last = cache.read();
  const sameRefs = last?.refs?.paths !== undefined && isUnchanged(last.refs);
  if (sameRefs && last.treeId === tree.id) return last.changed;

  const { refs, base } = sameRefs ? last : { refs: watch(refFiles(repo)), base: mergeBase(repo) };
  const changed = changedSince(base, repo, tree);
  cache.tryWrite({ refs, base, treeId: tree.id, changed });
  return changed;
}

function changedSince(base: string | undefined, repo: Repo, tree: Tree): string[] {
  return base ? changedPaths(inWorkingTerms(repo, filesOf(repo, base), tree), tree) : [];
}

function filesOf(repo: Repo, commit: string): Map<string, Entry> {
  const cache = stateFile<[string, Entry][]>(repo, 'cache/base-files', commit);
  const known = cache.read();
  if (Array.isArray(known)) return new Map(known);
  const files = listCommit(repo.root, commit);
  cache.tryWrite([...files]);
  return files;
}
