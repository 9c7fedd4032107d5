import type { ParameterExpansionPart, ParsedScript, Word, WordPart } from 'unbash';
import { isKnown, ShellLimit, UNKNOWN } from './command.ts';

/** Joins the elements of an array, or of `$@`, inside one value. A value of just `NO_ELEMENTS` is an empty array. */
const BREAK = '\ue001';
const NO_ELEMENTS = '\ue002';
const MOST_ALTERNATIVES = 64;
const LONGEST_VALUE = 1_000_000;

export interface Expansion {
  /** Every value that a variable may hold here, or `undefined` when the script has not set it. */
  lookUp(name: string): readonly string[] | undefined;
  /** Reads the commands of a substitution, and gives what it prints. */
  substitute(script: ParsedScript | undefined): string;
}

export function packArray(elements: readonly string[]): string {
  return elements.length === 0 ? NO_ELEMENTS : elements.join(BREAK);
}

export function unpackArray(value: string): string[] {
  return value === NO_ELEMENTS ? [] : value.split(BREAK).map((element) => element.replaceAll(NO_ELEMENTS, ''));
}

/** Every way to pick one item from each list. */
export function combinations<T>(lists: readonly (readonly T[])[]): T[][] {
  let picks: T[][] = [[]];
  for (const items of lists) {
    if (items.length === 1) for (const pick of picks) pick.push(items[0] as T);
    else picks = picks.flatMap((pick) => items.map((item) => [...pick, item]));
    if (picks.length > MOST_ALTERNATIVES ** 2) throw new ShellLimit('a command can be spelt in too many ways');
  }
  return picks;
}

/** Without repeats; too many to follow are one unknown value. */
export function alternatives(values: readonly string[]): string[] {
  const distinct = [...new Set(values)];
  return distinct.length > MOST_ALTERNATIVES || distinct.some(({ length }) => length > LONGEST_VALUE)
    ? [UNKNOWN]
    : distinct;
}

function removeAffix(value: string, operator: string, pattern: string): string {
  if (!isKnown(value) || /[?[]/.test(pattern) || pattern.split('*').length > 2) return UNKNOWN;
  const [head = '', tail] = pattern.split('*');
  const matches = (text: string): boolean =>
    tail === undefined ? text === head : text.startsWith(head) && text.slice(head.length).endsWith(tail);
  const lengths = Array.from({ length: value.length + 1 }, (_, length) => length);
  for (const length of operator.length === 2 ? lengths.reverse() : lengths) {
    const cut = operator.startsWith('#') ? length : value.length - length;
    const [before, after] = [value.slice(0, cut), value.slice(cut)];
    if (matches(operator.startsWith('#') ? before : after)) return operator.startsWith('#') ? after : before;
  }
  return value;
}

function parameter(part: ParameterExpansionPart, expansion: Expansion): readonly string[] {
  const { operation, index } = part;
  const values = expansion.lookUp(part.parameter);
  const inner = Object.values(operation ?? {}).filter((field): field is Word => field?.type === 'Word');
  const [operands = ['']] = [...inner, ...(index ? [index] : [])].map((word) => expandText(word, expansion));
  if (part.prefix || (index && !['@', '*', '0'].includes(index.value))) return [UNKNOWN];
  if (!operation)
    return values?.map((value) => (index?.value === '0' ? (unpackArray(value)[0] ?? '') : value)) ?? [UNKNOWN];
  if (operation.type === 'Remove') {
    return (values ?? [UNKNOWN]).map((value) => removeAffix(value, operation.operator, operands[0] ?? UNKNOWN));
  }
  if (operation.type !== 'Default') return [UNKNOWN];
  if (operation.operator.endsWith('?')) return values ?? [UNKNOWN];
  const isSet = (value: string): boolean =>
    value !== NO_ELEMENTS && (value !== '' || !operation.operator.startsWith(':'));
  const [whenSet, whenUnset] = operation.operator.endsWith('+') ? [operands, ['']] : [undefined, operands];
  // The caller's environment may hold what the script did not set, but the default is what CI would see.
  if (!values) return whenUnset;
  return values.flatMap((value) => [
    ...(isSet(value) ? (whenSet ?? [value]) : []),
    ...(!isSet(value) || value === UNKNOWN ? whenUnset : []),
  ]);
}

/** Substitutions can sit anywhere in arithmetic, and still run. */
export function visitSubstitutions(node: unknown, expansion: Expansion): void {
  if (typeof node !== 'object' || node === null) return;
  // The parser computes these three on first use, so they are not among a node's own values.
  const { script, parts, expression } = node as { script?: ParsedScript; parts?: unknown; expression?: unknown };
  if (script) expansion.substitute(script);
  else for (const child of new Set([...Object.values(node), parts, expression])) visitSubstitutions(child, expansion);
}

function expandPart(part: WordPart, expansion: Expansion, split: boolean): readonly string[] {
  const fields = (value: string): string => (split ? value.replace(/\s+/g, BREAK) : value);
  switch (part.type) {
    case 'Literal':
    case 'Glob':
    case 'SingleQuoted':
    case 'AnsiCQuoted':
      return [part.value];
    case 'DoubleQuoted':
    case 'LocaleString':
      return expandParts(part.parts, expansion, false);
    case 'SimpleExpansion':
      return (expansion.lookUp(part.text.slice(1)) ?? [UNKNOWN]).map(fields);
    case 'ParameterExpansion':
      return parameter(part, expansion).map(fields);
    case 'CommandExpansion':
      return [fields(expansion.substitute(part.script))];
    case 'BraceExpansion':
    case 'ExtendedGlob':
      visitSubstitutions(part.parts, expansion);
      return [part.text];
    default:
      visitSubstitutions(part, expansion);
      return [UNKNOWN];
  }
}

export function expandParts(parts: readonly WordPart[], expansion: Expansion, split: boolean): string[] {
  let values = [''];
  for (const part of parts) {
    const endings = expandPart(part, expansion, split);
    values = alternatives(values.flatMap((value) => endings.map((ending) => value + ending)));
  }
  return values;
}

/** The values that a word may have where the shell does not split it, as in an assignment. */
export function expandText(word: Word, expansion: Expansion): string[] {
  if (!word.parts) return [word.value];
  return expandParts(word.parts, expansion, false).map((value) => unpackArray(value).join(' '));
}

function expandBraces(field: string): string[] {
  const match = /\{([^{}]*,[^{}]*)\}/.exec(field);
  if (!match || field.split(',').length > 16) return [field];
  const [before, after] = [field.slice(0, match.index), field.slice(match.index + match[0].length)];
  return (match[1] ?? '').split(',').flatMap((choice) => expandBraces(before + choice + after));
}

/** Each list of arguments that a word may become. */
export function expandFields(word: Word, expansion: Expansion): string[][] {
  const { parts } = word;
  if (!parts) return [[word.value]];
  const quoted = parts.some(({ type }) => type.endsWith('Quoted'));
  const braces = parts.some(({ type }) => type === 'BraceExpansion');
  return expandParts(parts, expansion, true).map((value) => {
    const fields = unpackArray(value).filter((field) => quoted || field !== '');
    return braces ? fields.flatMap(expandBraces) : fields;
  });
}

export function hasGlob(word: Word): boolean {
  return word.parts?.some(({ type }) => type === 'Glob' || type === 'ExtendedGlob') ?? false;
}
