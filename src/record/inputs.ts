import { digest } from '../system/hash.ts';
import type { Repo } from '../system/repo.ts';
import { stateFile } from '../system/state.ts';
import { treeId } from '../tree/make-tree.ts';
import type { Tree } from '../tree/tree.ts';

/** The part of a tree that config says a task reads. */
export interface InputGlobs {
  only?: readonly string[];
  except?: readonly string[];
}

async function inputMatcher({ only, except = [] }: InputGlobs): Promise<(path: string) => boolean> {
  const { globMatcher } = await import('../system/globs.ts');
  if (only) return globMatcher(only);
  const isLeftOut = globMatcher(except);
  return (path) => !isLeftOut(path);
}

/** A digest of the files that the globs select. It is remembered for the last tree, to spare the matching. */
export async function inputsDigest(repo: Repo, tree: Tree, globs: InputGlobs): Promise<string> {
  if (!globs.only && !globs.except?.length) return tree.id;
  const cache = stateFile<{ tree: string; digest: string }>(repo, `cache/inputs-${digest(globs)}`, 1);
  const cached = cache.read();
  if (cached?.tree === tree.id && cached.digest) return cached.digest;
  const matches = await inputMatcher(globs);
  const selected = new Map([...tree.files].filter(([path]) => matches(path)));
  // Globs that select nothing are a mistake, which must not make one pass last for ever.
  const result = selected.size > 0 ? treeId(selected) : tree.id;
  cache.tryWrite({ tree: tree.id, digest: result });
  return result;
}
