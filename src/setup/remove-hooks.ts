import * as fs from 'node:fs';
import { join } from 'node:path';
import { exists, isLink, readTextFile } from '../system/files.ts';
import { git, tryGit } from '../system/git.ts';
import { type Action, type Clone, callsOurLauncher, keptHooksFolder, readLocal } from './clone.ts';
import { DORMANT } from './install-hooks.ts';

/** The reverse of `planInstall`. A hook that someone else has written since stays. */
export function planRemoval(clone: Clone): Action[] {
  const names = fs.existsSync(clone.hooks) ? fs.readdirSync(clone.hooks) : [];
  const hooks = names.filter((name) => callsOurLauncher(readTextFile(join(clone.hooks, name))));
  const actions = [...restoreHooksPath(clone), ...hooks.map((hook) => removeHook(clone, hook))];
  if (!exists(clone.local) && !exists(clone.aside)) return actions;
  return [...actions, { summary: "remove this clone's copy of the launchers", run: () => tidy(clone) }];
}

function removeHook(clone: Clone, hook: string): Action {
  const folder = keptHooksFolder(clone);
  const earlier = [hook, hook + DORMANT].map((name) => join(folder, name)).find(exists);
  const path = join(clone.hooks, hook);
  return earlier
    ? { summary: `put back the earlier ${hook} hook`, run: () => fs.renameSync(earlier, path) }
    : { summary: `remove the ${hook} hook`, run: () => fs.rmSync(path) };
}

function restoreHooksPath(clone: Clone): Action[] {
  const [where, value] = readLocal(clone, 'hooks-path')?.split('\n') ?? [];
  if (!where) return [];
  const current = tryGit(clone.root, ['config', where, '--get', 'core.hooksPath']);
  if (current === undefined ? !value : current !== clone.hooks) return [];
  const args = value ? ['core.hooksPath', value] : ['--unset', 'core.hooksPath'];
  return [
    {
      summary: value ? `set core.hooksPath back to ${value}` : "unset this clone's core.hooksPath",
      run: () => void git(clone.root, ['config', where, ...args]),
    },
  ];
}

function tidy(clone: Clone): void {
  fs.rmSync(clone.local, { recursive: true, force: true });
  if (isLink(clone.aside)) {
    if (removeIfEmpty(clone.hooks)) fs.renameSync(clone.aside, clone.hooks);
  } else if (exists(clone.aside)) {
    for (const name of fs.readdirSync(clone.aside)) {
      const path = join(clone.aside, name);
      if (isLink(path) && fs.readlinkSync(path) === join('..', 'hooks', name)) fs.rmSync(path);
    }
    removeIfEmpty(clone.aside);
  }
}

function removeIfEmpty(folder: string): boolean {
  if (!exists(folder)) return true;
  const isEmpty = fs.readdirSync(folder).length === 0;
  if (isEmpty) fs.rmdirSync(folder);
  return isEmpty;
}
