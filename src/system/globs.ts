import picomatch from 'picomatch';

/** For the globs of our config: from the root, dotfiles included, a folder means its contents, `!` takes away. */
export function globMatcher(globs: readonly string[]): (path: string) => boolean {
  const withContents = (list: string[]): string[] =>
    list.map((glob) => glob.replace(/^\.?\/|\/$/g, '') || '**').flatMap((glob) => [glob, `${glob}/**`]);
  const ignore = withContents(globs.filter((glob) => glob.startsWith('!')).map((glob) => glob.slice(1)));
  const matches = picomatch(withContents(globs.filter((glob) => !glob.startsWith('!'))), { dot: true, ignore });
  return (path) => matches(path);
}
