const FILE_HEADER = /^\s*\*\*\* (?:(?:Add|Update|Delete) File|Move to):(.*)$/;
const HUNK_HEADER = /^@@ -\d+(?:,(\d+))? \+\d+(?:,(\d+))? @@/;

/** The paths that a `*** Begin Patch` text or a unified diff would add, change, move or delete. */
export function patchedPaths(text: string): string[] {
  const lines = text.split(/\r?\n/);
  const isEnvelope = lines.some((line) => line.startsWith('*** ') && FILE_HEADER.test(line));
  const paths = isEnvelope || /^\s*\*\*\* Begin Patch/.test(text) ? envelopePaths(lines) : diffPaths(lines);
  return [...new Set(paths)].filter((path) => path !== '');
}

function envelopePaths(lines: readonly string[]): string[] {
  const paths: string[] = [];
  let isUpdating = false;
  for (const line of lines) {
    // Inside an update, a leading space marks a line of the file's own text.
    const path = isUpdating && line.startsWith(' ') ? undefined : FILE_HEADER.exec(line)?.[1];
    if (path === undefined) continue;
    paths.push(path.trim());
    isUpdating = /^\*\*\* (?:Update|Move)/.test(line);
  }
  return paths;
}

function diffPaths(lines: readonly string[]): string[] {
  const paths: string[] = [];
  let [oldLeft, newLeft] = [0, 0];
  for (const line of lines) {
    const hunk = HUNK_HEADER.exec(line);
    if (hunk) {
      [oldLeft, newLeft] = [Number(hunk[1] ?? 1), Number(hunk[2] ?? 1)];
    } else if (line.startsWith('diff ')) {
      [oldLeft, newLeft] = [0, 0];
    } else if (oldLeft > 0 || newLeft > 0) {
      if (!/^[+\\]/.test(line)) oldLeft--;
      if (!/^[-\\]/.test(line)) newLeft--;
    } else {
      const [, side, name = ''] = /^(---|\+\+\+|rename from|rename to|copy to) ([^\t]*)/.exec(line) ?? [];
      const path = name.trim().replace(/^"(.*)"$/, '$1');
      if (side && path !== '/dev/null') paths.push(side.length === 3 ? path.replace(/^[ab]\//, '') : path);
    }
  }
  return paths;
}
