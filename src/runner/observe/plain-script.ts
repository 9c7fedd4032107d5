// The preload has to judge a shell script in a moment, and cannot afford the full parser in every Node process.
// It accepts only scripts in which the shell itself computes no word, and reads nothing but a folder's names.

const BLANK = /[ \t]+|\\\n|#[^\n]*/y;
const SEPARATOR = /&&|\|\||[;|\n]/y;
const HARMLESS_REDIRECT = /[12]?>(&[12]| ?\/dev\/null)(?=[\s;&|]|$)/y;
const WORD = /(?:[\w@%+=:,./^-]|'[^']*'|"(?:[^"$`\\]|\\.|\$(?=['/) ]))*")+(?=[\s;&|]|$)/sy;
/** Wildcards in the last part of a path, or braces. */
const PATTERN =
  /(?:[\w@%+=:,.^-]*\/)*[\w@%+=:,.^-]*(?:[*?]|\{[\w.,-]+\})(?:[\w@%+=:,.^*?-]|\{[\w.,-]+\})*(?=[\s;&|]|$)/y;
const QUOTED = /'([^']*)'|"((?:[^"\\]|\\.)*)"/gs;

export interface PlainScript {
  /** The words of each command. Patterns are left as they are. */
  commands: string[][];
  /** The folders that its patterns list. */
  listed: string[];
}

/** `undefined` when the script has expansions, redirects, subshells or patterns that span folders. */
export function readPlainScript(script: string): PlainScript | undefined {
  const listed: string[] = [];
  const commands: string[][] = [[]];
  let position = 0;
  const take = (pattern: RegExp): string | undefined => {
    pattern.lastIndex = position;
    const text = pattern.exec(script)?.[0];
    position += text?.length ?? 0;
    return text;
  };
  while (position < script.length) {
    if (take(BLANK) || take(HARMLESS_REDIRECT)) continue;
    if (take(SEPARATOR)) {
      commands.push([]);
      continue;
    }
    const pattern = take(PATTERN);
    if (pattern?.includes('**')) return undefined;
    if (pattern) listed.push(pattern.slice(0, pattern.lastIndexOf('/') + 1));
    const word = pattern ?? take(WORD);
    if (word === undefined) return undefined;
    commands[commands.length - 1]?.push(word.replace(QUOTED, unquote));
  }
  return { commands: commands.filter((words) => words.length > 0), listed };
}

function unquote(_match: string, single: string | undefined, double = ''): string {
  return single ?? double.replace(/\\\n|\\(["$`\\])/g, '$1');
}
