import { gitBytes } from '../system/git.ts';
import type { Repo } from '../system/repo.ts';
import { algorithmOf, blobId } from './blob-id.ts';
import { listCommit, listIndex } from './git-listing.ts';
import { splitRecords } from './path-bytes.ts';
import { inWorkingTerms } from './reconcile.ts';
import { blobOf, type Entry, type Tree } from './tree.ts';

/** A commit's content. Its id equals `working.id` when the working tree is a clean checkout of it. */
export function commitTree(repo: Repo, rev: string, working: Tree): Tree {
  return inWorkingTerms(repo, listCommit(repo.root, rev), working);
}

/** What a commit made now would hold. Honours `GIT_INDEX_FILE`. */
export function indexTree(repo: Repo, working: Tree): Tree {
  const index = listIndex(repo.root);
  const files = new Map(index.files);
  for (const path of onlyIntended(repo, files)) files.delete(path);
  return inWorkingTerms(repo, files, working, index);
}

/** `git add -N` lists a file as empty, and a commit leaves it out. */
function onlyIntended(repo: Repo, files: ReadonlyMap<string, Entry>): string[] {
  const [first] = files.values();
  const empty = first && blobId(algorithmOf(blobOf(first)), Buffer.alloc(0));
  const suspect = [...files.values()].some((entry) => entry.endsWith(` ${empty}`));
  if (!suspect) return [];
  return splitRecords(gitBytes(repo.root, ['diff-files', '--name-only', '--diff-filter=A', '--no-renames', '-z']));
}
