import { inline } from '../system/text.ts';

/** Users' text as one line that Markdown, HTML and GitHub's mentions leave alone. */
export function markdownText(text: string): string {
  return inline(text)
    .replace(/[\\`*_[\]<>|~#&$!]/g, '\\$&')
    .replaceAll('@', '@<!-- -->');
}

/** Users' text as a code span, also inside a table. */
export function markdownCode(text: string): string {
  const line = inline(text).replaceAll('|', '\\|');
  const fence = '`'.repeat(Math.max(0, ...(line.match(/`+/g) ?? []).map((run) => run.length)) + 1);
  return fence.length > 1 ? `${fence} ${line} ${fence}` : `${fence}${line}${fence}`;
}
