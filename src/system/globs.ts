import picomatch, { type PicomatchOptions } from 'picomatch';
import { Problem } from './problem.ts';
import { firstLine } from './text.ts';

/** A glob becomes a regular expression that backtracks. Each of these multiplies the ways that it tries. */
const MOST_EXTRA_STARS = 5;
const MOST_GLOBSTARS = 8;
const MOST_GROUPS = 12;

const INNERMOST_GROUP = /[{(]([^{}()]*)[})]/;

/** A glob that could take hours to match. */
export class GlobLimit extends Problem {}

function starsIn(text: string): number {
  return text.match(/\*+/g)?.length ?? 0;
}

function isTooCostly(glob: string): boolean {
  const costliest = (_: string, group: string): string =>
    group.split(/[,|]/).reduce((most, other) => (starsIn(other) > starsIn(most) ? other : most));
  let flat = glob;
  for (let groups = 1; INNERMOST_GROUP.test(flat); groups++) {
    if (groups > MOST_GROUPS) return true;
    flat = flat.replace(INNERMOST_GROUP, costliest);
  }
  const names = flat.split('/');
  const extraStars = names.reduce((sum, name) => sum + Math.max(0, starsIn(name) - 1), 0);
  return extraStars > MOST_EXTRA_STARS || names.filter((name) => name === '**').length > MOST_GLOBSTARS;
}

function limitGlob(glob: string): void {
  if (!isTooCostly(glob)) return;
  throw new GlobLimit(`the glob ${firstLine(glob, 80)} has too many wildcards to match in time`, {
    next: 'Use fewer, or split it into several globs.',
  });
}

/** picomatch, for globs that a repository wrote. Throws `GlobLimit` on one that cannot be matched in time. */
export function compileGlobs(globs: string | string[], options?: PicomatchOptions): (text: string) => boolean {
  for (const glob of [globs, options?.ignore ?? []].flat()) limitGlob(glob);
  const matches = picomatch(globs, options);
  return (text) => matches(text);
}

/** For the globs of our config: from the root, dotfiles included, a folder means its contents, `!` takes away. */
export function globMatcher(globs: readonly string[]): (path: string) => boolean {
  const withContents = (list: string[]): string[] =>
    list.map((glob) => glob.replace(/^\.?\/|\/$/g, '') || '**').flatMap((glob) => [glob, `${glob}/**`]);
  const ignore = withContents(globs.filter((glob) => glob.startsWith('!')).map((glob) => glob.slice(1)));
  return compileGlobs(withContents(globs.filter((glob) => !glob.startsWith('!'))), { dot: true, ignore });
}
