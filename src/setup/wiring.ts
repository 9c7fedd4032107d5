import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Repo } from '../system/repo.ts';
import { type FileEdit, HOOKS_FOLDER, launcherEdit } from './edit.ts';
import { unwireLefthook, wireLefthook } from './lefthook-file.ts';

export const LAUNCHERS: readonly [name: string, why: string][] = [
  ['lefthook', 'what the Git hooks call'],
  ['git', 'starts the checks'],
  ['branch-guard', 'guards the protected branches'],
  ['locate.sh', 'finds the installed package'],
];

export function isWired(repo: Repo): boolean {
  return LAUNCHERS.some(([name]) => existsSync(join(repo.root, HOOKS_FOLDER, name)));
}

function launchers(): FileEdit[] {
  return [
    ...LAUNCHERS.map(([name, why]) => launcherEdit(name, why)),
    { path: `${HOOKS_FOLDER}/.gitattributes`, text: '* text eol=lf\n', why: 'sh cannot read CRLF' },
  ];
}

/** The committed files that Git hooks need. */
export function wireGit(repo: Repo): FileEdit[] {
  return [wireLefthook(repo), ...launchers()];
}

export function unwireGit(repo: Repo): FileEdit[] {
  const removals = isWired(repo) ? launchers().map((edit) => ({ ...edit, text: undefined })) : [];
  return [...unwireLefthook(repo), ...removals];
}
