const FENCE = /^[\s>]*(?:(?:[-*+]|\d+[.)]) +)?(`{3,}(?!.*`)|~{3,})(.*)/;
const LONGEST_FENCE_LINE = 500;

/** For each line of Markdown, whether it belongs to a fenced code block. For code that cannot afford the parser. */
export function fencedLines(lines: readonly string[]): boolean[] {
  let open: string | undefined;
  return lines.map((line) => {
    const [, marks, info = ''] = FENCE.exec(line.slice(0, LONGEST_FENCE_LINE)) ?? [];
    const isFenced = open !== undefined || marks !== undefined;
    if (open === undefined) open = marks;
    else if (marks?.startsWith(open) && info.trim() === '') open = undefined;
    return isFenced;
  });
}
