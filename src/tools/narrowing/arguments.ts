/** One flag with its value, or one operand. */
export interface Argument {
  /** `--config` in both `--config x` and `--config=x`. Absent for an operand. */
  flag?: string;
  value?: string;
  /** As written. */
  words: string[];
}

/** Groups words into flags and operands. Everything after `--` is an operand. */
export function splitArguments(args: readonly string[], valueFlags: readonly string[]): Argument[] {
  const split: Argument[] = [];
  let flagsEnded = false;
  for (let index = 0; index < args.length; index++) {
    const word = args[index] as string;
    const [next, equals] = [args[index + 1], word.indexOf('=')];
    if (flagsEnded || !word.startsWith('-')) split.push({ value: word, words: [word] });
    else if (equals > 0) split.push({ flag: word.slice(0, equals), value: word.slice(equals + 1), words: [word] });
    else if (valueFlags.includes(word) && next !== undefined) {
      split.push({ flag: word, value: next, words: [word, next] });
      index++;
    } else split.push({ flag: word, words: [word] });
    flagsEnded ||= word === '--';
  }
  return split;
}

export function operandsOf(args: readonly Argument[]): string[] {
  return args.flatMap(({ flag, words }) => (flag ? [] : words));
}

export function valuesOf(args: readonly Argument[], flags: readonly string[]): string[] {
  return args.flatMap(({ flag = '', value }) => (flags.includes(flag) && value !== undefined ? [value] : []));
}

export function hasFlag(args: readonly Argument[], flags: readonly string[]): boolean {
  return args.some(({ flag = '' }) => flags.includes(flag));
}

/** The words of the flags, but for the `dropped` ones. */
export function flagWords(args: readonly Argument[], dropped: readonly string[] = []): string[] {
  return args.flatMap(({ flag, words }) => (flag && flag !== '--' && !dropped.includes(flag) ? words : []));
}

/** Splits off `--` and what follows, which a runner hands on to the program that it starts. */
export function splitForwarded(args: readonly string[]): [own: string[], forwarded: string[]] {
  const end = args.includes('--') ? args.indexOf('--') : args.length;
  return [args.slice(0, end), args.slice(end)];
}

/** Those of `flags` that `args` lack. Many tools refuse a flag that is given twice. */
export function missingFlags(args: readonly Argument[], flags: readonly string[]): string[] {
  return flags.filter((flag) => !hasFlag(args, flag.split('=', 1)));
}
