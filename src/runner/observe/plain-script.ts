// The preload has to judge a shell script in a moment, and cannot afford the full parser in every Node process.
// It accepts only scripts in which the shell itself reads no file and computes no word.

const BLANK = /[ \t]+|\\\n|#[^\n]*/y;
const SEPARATOR = /&&|\|\||[;|\n]/y;
const HARMLESS_REDIRECT = /[12]?>(&[12]| ?\/dev\/null)(?=[\s;&|]|$)/y;
const WORD = /(?:[\w@%+=:,./^-]|'[^']*'|"(?:[^"$`\\]|\\.)*")+(?=[\s;&|]|$)/sy;
const QUOTED = /'([^']*)'|"((?:[^"\\]|\\.)*)"/gs;

/** The words of each command, or `undefined` when the script has expansions, patterns, redirects or subshells. */
export function plainCommands(script: string): string[][] | undefined {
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
    const word = take(WORD);
    if (word === undefined) return undefined;
    commands[commands.length - 1]?.push(word.replace(QUOTED, unquote));
  }
  return commands.filter((words) => words.length > 0);
}

function unquote(_match: string, single: string | undefined, double = ''): string {
  return single ?? double.replace(/\\\n|\\(["$`\\])/g, '$1');
}
