import { stripVTControlCharacters } from 'node:util';

export const COLUMNS = 80;

/** `text` broken at spaces into lines that fit the screen. It may hold colours, and what is in backticks stays whole. */
export function wrap(text: string, indent: string, laterIndent = indent): string[] {
  const [first = '', ...words] = text.match(/ *(?:`[^`]*`|[^ ])+/g) ?? [];
  const lines = [`${indent}${first}`];
  for (const word of words) {
    const longer = `${lines.at(-1)}${word}`;
    if (stripVTControlCharacters(longer).length <= COLUMNS) lines[lines.length - 1] = longer;
    // A folded line must not start as a GitHub workflow command does.
    else lines.push(`${laterIndent}${word.trimStart().replace(/^::/, ': :')}`);
  }
  return lines;
}

/** One line, folded with its later lines indented further. */
export function hanging(text: string, indent = ''): string {
  return wrap(text, indent, `${indent}${/^ */.exec(text)?.[0]}  `).join('\n');
}
