import * as fs from 'node:fs';
import { dirname, join, relative, resolve, sep } from 'node:path';
import { isMissing } from '../../system/files.ts';
import { pathInside, realPath } from '../../system/inside.ts';
import { moveRoot } from '../../system/move-root.ts';

/** The user's worktree and the scratch checkout, both absolute. */
export interface Roots {
  from: string;
  to: string;
}

/** What tools keep inside node_modules about the sources. It describes other content than the checkout's. */
const CACHE = /[\\/]node_modules[\\/]\.(cache|tmp|vite|vite-temp|vitest|vitest-cache|astro)$/;
/** Launchers and editable installs, which spell out the path of the worktree. */
const NAMES_THE_ROOT =
  /[\\/](\.bin|\.?venv[\\/](bin|Scripts))[\\/][^\\/]+$|\.(pth|egg-link)$|__editable__[^\\/]*\.py$|\.pnpm-workspace-state[^\\/]*$/;
const MAX_LAUNCHER_BYTES = 1 << 20;

/**
 * Makes `path` in the checkout a copy of `path` in the worktree, copying only what differs. Links and hard links
 * would be quicker, but through them a step could write to the user's files, and a package could load the user's
 * version of a workspace. The file system clones the bytes where it can.
 */
export function mirror(roots: Roots, path: string): void {
  mirrorEntry(roots, join(roots.from, path), join(roots.to, path));
}

function mirrorEntry(roots: Roots, source: string, target: string): void {
  const wanted = fs.lstatSync(source, { throwIfNoEntry: false });
  const present = fs.lstatSync(target, { throwIfNoEntry: false });
  try {
    if (wanted?.isDirectory()) mirrorFolder(roots, source, target, present);
    else if (wanted?.isSymbolicLink()) placeLink(target, linkTarget(roots, source), present);
    else if (wanted?.isFile()) mirrorFile(roots, source, target, wanted, present);
    else remove(target);
  } catch (error) {
    // A dev server or an install may be at work in the source.
    if (!isMissing(error)) throw error;
  }
}

function remove(path: string): void {
  fs.rmSync(path, { recursive: true, force: true });
}

function mirrorFolder(roots: Roots, source: string, target: string, present: fs.Stats | undefined): void {
  const all = fs.readdirSync(source);
  const names = new Set(all.filter((name) => !(name.startsWith('.') && CACHE.test(source + sep + name))));
  if (present?.isDirectory()) {
    for (const name of fs.readdirSync(target)) if (!names.has(name)) remove(target + sep + name);
  } else {
    if (present) remove(target);
    fs.mkdirSync(target);
  }
  for (const name of names) mirrorEntry(roots, source + sep + name, target + sep + name);
}

function mirrorFile(roots: Roots, source: string, target: string, wanted: fs.Stats, present?: fs.Stats): void {
  const mayDiffer = wanted.size <= MAX_LAUNCHER_BYTES && NAMES_THE_ROOT.test(source);
  const isSameTime = present?.isFile() && Math.abs(present.mtimeMs - wanted.mtimeMs) < 0.01;
  // Package managers give every file one fixed time, so a source that changed after the copy was made counts too.
  if (isSameTime && present && wanted.ctimeMs < present.ctimeMs && (mayDiffer || present.size === wanted.size)) return;
  if (present) remove(target);
  const bytes = mayDiffer ? fs.readFileSync(source) : undefined;
  if (bytes?.includes(roots.from) && !bytes.includes(0)) {
    fs.writeFileSync(target, moveRoot(bytes.toString(), roots.from, roots.to), { mode: wanted.mode });
  } else {
    fs.copyFileSync(source, target, fs.constants.COPYFILE_FICLONE);
  }
  fs.utimesSync(target, wanted.atimeMs / 1000, wanted.mtimeMs / 1000);
}

/** A link into the worktree leads into the checkout instead. Any other keeps its destination. */
function linkTarget(roots: Roots, source: string): string {
  const destination = resolve(dirname(source), fs.readlinkSync(source));
  const inside = pathInside(roots.from, destination) ?? pathInside(roots.from, realPath(destination) ?? destination);
  return inside === undefined ? destination : relative(dirname(source), join(roots.from, inside)) || '.';
}

export function placeLink(path: string, destination: string, present?: fs.Stats): void {
  if (present?.isSymbolicLink() && fs.readlinkSync(path) === destination) return;
  remove(path);
  fs.symlinkSync(destination, path, 'junction');
}
