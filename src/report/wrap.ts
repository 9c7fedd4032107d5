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
