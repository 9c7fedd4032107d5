// What an edit tool would make of a file.
import { unixLines } from '../../system/text.ts';
import type { Replacement } from './tool-call.ts';

export function applyReplacements(text: string, replacements: readonly Replacement[]): string {
  return replacements.reduce((current, replacement) => {
    const oldText = looseMatch(current, unixLines(replacement.oldText));
    const newText = (): string => unixLines(replacement.newText);
    if (oldText === '') return current;
    return replacement.all ? current.replaceAll(oldText, newText) : current.replace(oldText, newText);
  }, text);
}

/** Clients also accept old text whose lines are indented or padded otherwise than the file's. */
function looseMatch(text: string, wanted: string): string {
  if (text.includes(wanted)) return wanted;
  const wantedLines = wanted.trim().split('\n');
  const lines = text.split('\n');
  const at = lines.findIndex((_, start) =>
    wantedLines.every((line, offset) => lines[start + offset]?.trim() === line.trim()),
  );
  return at < 0 || wanted.trim() === '' ? '' : lines.slice(at, at + wantedLines.length).join('\n');
}
