import { tryGit } from '../system/git.ts';
import { listIndex } from './git-listing.ts';
import type { Entry } from './tree.ts';

/** Those of the `absent` files that a sparse checkout leaves out and CI has. A partial clone lacks their content. */
export function filesOutsideTheCone(
  root: string,
  absent: readonly string[],
  env: NodeJS.ProcessEnv,
): [string, Entry][] {
  const query = ['config', '--type=bool', '--get-regexp', String.raw`^(core\.sparsecheckout|remote\..*\.promisor)$`];
  const settings = tryGit(root, query, { env }) ?? '';
  if (!settings.includes('sparsecheckout true') || settings.includes('promisor true')) return [];
  const { files, skipped } = listIndex(root, [], { env });
  return absent.filter((path) => skipped.has(path)).map((path) => [path, files.get(path) as Entry]);
}
