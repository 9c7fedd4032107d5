import { posix } from 'node:path';
import picomatch from 'picomatch';
import { TEMPORARY_PATH } from '../../shell/builtins.ts';
import { isKnown, readable, resolvePath, UNKNOWN } from '../../shell/command.ts';
import { type Files, pathInRepository } from '../../shell/files.ts';
import { foldersUpFrom } from '../../system/paths.ts';
import type { RepositoryView } from './types.ts';
import { GLUE, type Verdict } from './verdict.ts';

/** The files and folders that the runner gives each step, under names that stand for them while judging. */
export const RUNNER_PATHS = {
  GITHUB_ENV: '/runner/env',
  GITHUB_OUTPUT: '/runner/output',
  GITHUB_PATH: '/runner/path',
  GITHUB_STEP_SUMMARY: '/runner/summary',
  RUNNER_TEMP: '/runner/temp',
};

/** Ignored, yet the developer's own: settings, secrets and installed packages, which no build makes again. */
const PRECIOUS =
  /(^|\/)(\.env[^/]*|[^/]*\.(env|local|pem|key|sqlite3?|db)|[^/]*\.local\.[^/]*|\.dev\.vars|\.(git|agentguard|npmrc|idea|vscode|yarn|pnp\.cjs|bundle)|\.?venv|vendor|node_modules(?!\/\.(cache|vite|tmp))|[^/]*[.-]lock(\.json|\.yaml)?)(\/|$)/;
const SETTINGS = /(^|\/)[^/]*(config|settings|secret|credential|database|local)[^/]*\.\w+$/i;
const PRECIOUS_NAMES = ['.env', '.env.local', '.git', 'node_modules', '.venv'];

export type Change = 'write' | 'delete' | 'make-folder';

const folderCache = new WeakMap<Files, Set<string>>();

export function hasFolder(tree: Files, path: string): boolean {
  let folders = folderCache.get(tree);
  if (!folders) {
    const parents = new Set([...tree.files.keys()].map((file) => posix.dirname(file)));
    folders = new Set([...parents].flatMap(foldersUpFrom));
    folderCache.set(tree, folders);
  }
  return path === '.' || folders.has(path);
}

export function isIgnored(view: RepositoryView, path: string): boolean {
  return path !== '.' && (view.isIgnored(path) || view.isIgnored(`${path}/`));
}

/** Inside a build's output, a `vendor` folder or a lockfile is output too. */
function isOwnedByDeveloper(view: RepositoryView, path: string): boolean {
  const start = PRECIOUS.test(path)
    ? path.search(PRECIOUS)
    : path.replace(/\.tsbuildinfo$|\.log$/, '/').search(SETTINGS);
  return start === 0 || (start > 0 && !isIgnored(view, path.slice(0, start)));
}

function outside(subject: string, change: Change, path: string): Verdict {
  const isScratch =
    path.startsWith('/runner/') || path.startsWith(TEMPORARY_PATH) || /^\/dev\/(null|std\w+|fd\/\d|tty)$/.test(path);
  if (!path.includes('..') && (isScratch || (change !== 'delete' && /^\/tmp(\/|$)/.test(path)))) return GLUE;
  if (/^\/dev\/(tcp|udp)\//.test(path)) return { role: 'ci-only', reason: 'it waits for a server' };
  if (path.startsWith(UNKNOWN))
    return { role: 'unknown', reason: `${subject} changes a path that is known only when it runs` };
  return {
    role: 'unsafe',
    reason: `${subject} changes ${readable(path)}, outside the repository`,
    allowable: change !== 'delete',
  };
}

/** Whether `subject` may change what `word` names, which can be a glob. Only what Git ignores is free to change. */
export function judgeChange(subject: string, change: Change, cwd: string, word: string, view: RepositoryView): Verdict {
  const absolute = resolvePath(cwd, word);
  const path =
    absolute.startsWith(UNKNOWN) || (!isKnown(absolute) && absolute.includes('..'))
      ? undefined
      : pathInRepository(view.root, cwd, absolute.replace(/\ue000+/g, '*'));
  if (path === undefined) return outside(subject, change, absolute);
  const verb = change === 'delete' ? 'deletes' : 'overwrites';
  const written: Verdict = { ...GLUE, writes: true };
  if (change === 'make-folder') return GLUE;
  const isPattern = /[*?[{]/.test(path) && !view.tree.files.has(path);
  const base = isPattern ? picomatch.scan(path).base || '.' : path;
  const matches = isPattern ? picomatch([path, `${path}/**`], { dot: true }) : undefined;
  const isPrecious =
    isOwnedByDeveloper(view, path) ||
    (matches && !isIgnored(view, base) && PRECIOUS_NAMES.some((name) => matches(posix.join(base, name))));
  const holdsSource = matches
    ? hasFolder(view.tree, base) && [...view.tree.files.keys()].some((file) => matches(file))
    : foldersUpFrom(path).some((part) => view.tree.files.has(part)) || hasFolder(view.tree, path);
  if (!isKnown(absolute) && !isIgnored(view, base) && (holdsSource || change === 'delete')) {
    return { role: 'unknown', reason: `${subject} changes a path that is known only when it runs` };
  }
  if (holdsSource)
    return {
      role: 'unsafe',
      reason: `${subject} ${verb} ${path}, which Git does not ignore`,
      allowable: true,
      changesSource: true,
      taints: !/\.(md|txt)$|(^|\/)\.(npmrc|env)/.test(path),
    };
  if (isPrecious) return { role: 'unsafe', reason: `${subject} ${verb} ${path}, which is yours and not a build's` };
  // Where the folder is missing, a failed `cd` would leave the command in the folder above.
  const isAdrift =
    change === 'delete' &&
    /^(\.\/)?[*.]+\/?$/.test(word) &&
    !hasFolder(view.tree, pathInRepository(view.root, cwd, '.') ?? '');
  if (isAdrift) return { role: 'unknown', reason: `${subject} deletes ${word} in a folder that may not exist` };
  if (change === 'delete' || isIgnored(view, path.replaceAll('*', 'x'))) return written;
  return { role: 'unknown', reason: `${subject} leaves ${path} behind, which Git does not ignore`, litters: true };
}
