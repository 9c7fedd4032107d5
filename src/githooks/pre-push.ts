import { defaultBranch, mergeBase, resolveCommit } from '../system/branches.ts';
import { gitBytes } from '../system/git.ts';
import type { Repo } from '../system/repo.ts';
import { splitRecords } from '../tree/path-bytes.ts';
import type { HookOptions, HookResult } from './events.ts';
import type { OwedPush } from './owed.ts';
import { runOnContent } from './run-on-content.ts';
import { pushSteps } from './select.ts';

export async function prePush(owed: OwedPush, options: HookOptions): Promise<HookResult> {
  let changed: string[] | undefined;
  const steps = pushSteps(owed, () => {
    changed ??= pushedPaths(owed);
    return changed;
  });
  if (steps.length === 0) return undefined;
  options.onEvent({ type: 'checking-push', commit: owed.commit, refs: owed.refs.map(({ ref }) => ref) });
  return runOnContent(owed.project, steps, options);
}

/** What differs from each remote ref, or for a new one from the default branch. With neither, every path. */
function pushedPaths({ project: { repo, tree }, commit, refs }: OwedPush): string[] {
  return refs.flatMap(({ previous }) => {
    const base = (previous && resolveCommit(repo, previous)) || publishedBase(repo, commit);
    if (!base) return [...tree.files.keys()];
    return splitRecords(
      gitBytes(repo.root, ['diff-tree', '-r', '--name-only', '--no-renames', '-z', base, commit, '--']),
    );
  });
}

function publishedBase(repo: Repo, commit: string): string | undefined {
  const branch = defaultBranch(repo);
  return branch?.isRemote ? mergeBase(repo, commit, branch) : undefined;
}
