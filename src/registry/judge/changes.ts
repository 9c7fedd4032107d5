import { pathInRepository } from '../../shell/files.ts';
import { type Change, judgeChange as judgePath } from './paths.ts';
import type { RepositoryView } from './types.ts';
import type { Verdict } from './verdict.ts';

/** Up to the outermost `node_modules`, when neither a bare wildcard nor the folder of all packages follows. */
const PART_OF_INSTALL = /^((?:(?!node_modules\/)[^/]+\/)*node_modules)\/(?!\.(?:pnpm|bun|store)[/*]*$)\.?[\w@]/;

/** A room's packages are its own, so a part of `node_modules` is as free to change as the caches there. */
export function judgeChange(subject: string, change: Change, cwd: string, word: string, view: RepositoryView): Verdict {
  const verdict = judgePath(subject, change, cwd, word, view);
  if (verdict.role !== 'unsafe') return verdict;
  const path = pathInRepository(view.root, cwd, word) ?? '';
  const install = PART_OF_INSTALL.exec(path)?.[1];
  if (!install) return verdict;
  const cache = `${install}/.cache`;
  const asCache = judgePath(subject, change, view.root, cache, view);
  return { ...verdict, ...asCache, reason: asCache.reason.replace(cache, () => path), changes: verdict.changes };
}
