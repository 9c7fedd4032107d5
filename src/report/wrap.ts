import { stripVTControlCharacters } from 'node:util';

/** `text` broken at spaces into lines that fit `width` with their `indent`. A longer word gets a line of its own. */
export function wrap(text: string, indent: string, width = 80): string[] {
  const lines: string[] = [];
  for (const word of text.split(' ')) {
    const last = lines.at(-1);
    if (last !== undefined && last.length + word.length < width) lines[lines.length - 1] = `${last} ${word}`;
    else lines.push(`${indent}${word}`);
  }
  return lines;
}

/** One line that may hold colours, folded at 80 columns with its later lines indented. Text in backticks stays whole. */
export function hanging(text: string, indent = ''): string {
  const [first = '', ...words] = text.match(/ *(?:`[^`]*`|[^ ])+/g) ?? [];
  const deeper = `${indent}${/^ */.exec(text)?.[0]}  `;
  const lines = [`${indent}${first}`];
  for (const word of words) {
    const longer = `${lines.at(-1)}${word}`;
    if (stripVTControlCharacters(longer).length <= 80) lines[lines.length - 1] = longer;
    else lines.push(`${deeper}${word.trimStart()}`);
  }
  // A folded line must not start as a GitHub workflow command does.
  return lines.join('\n').replace(/(\n *)::/g, '$1: :');
}
