import type { Markdown } from './markdown.ts';

/** What the words around a name say: it need not exist; it is gone or out of favour; an example; or something to make. */
export type Wording = 'plain' | 'absent' | 'dated' | 'example' | 'future';

const anyWordOf = (alternatives: string): RegExp => new RegExp(`(?<![\\w-])(?:${alternatives})(?![\\w-])`, 'i');

const ABSENT = anyWordOf(
  [
    'there (?:is|are) no|(?:does|do|may|might) ?(?:not|n.t) exist',
    '(?:never|not|don.t) (?:re-?)?(?:create|add|introduce|commit|restore)',
    'if (?:it |one |they )?(?:is |are )?(?:present|available|exists?|missing|absent|any)|(?:if|when|whether|unless) .{0,40}exists?',
    'when (?:present|available)|optional|optionally|gitignored|git-ignored|untracked|not committed|upstream',
  ].join('|'),
);
const DATED = anyWordOf(
  [
    'removed|deleted|dropped|retired|gone|obsolete|deprecated|no longer|formerly|former|previously|used to be|the old|legacy|fallback|renamed',
    '(?:moved|migrated|ported|extracted|split|copied|adapted) (?:out of|from)|(?:was|were|been) (?:moved|merged|split)',
    'replaces|replaced|superseded|instead of|rather than|(?:never|not|don.t) (?:put|use|run|call)|used to (?:live|hold|have)',
  ].join('|'),
);
const EXAMPLE = anyWordOf(
  'e\\.g\\.?|i\\.e\\.?|for example|for instance|examples?\\**:|such as|like|say|suppose|hypothetical|bad|wrong|your|their|user.s',
);
const FUTURE = anyWordOf(
  [
    'creates?|creating|created|add an?|new|generates?|generated|writes?|written|saves?|saved|outputs?|produces?|emits?',
    'will|would|planned|future|proposed|scaffolds?',
  ].join('|'),
);
const WRITES = /(--out[\w-]*|\s-o|\S\s>+|\b(mkdir|touch|tee)\b[^&|;`]*|\b(cp|mv) +\S+)[ =]+["']?$/;
const SENTENCE_END = /(?<!e\.g|i\.e)[.!?]\s+(?=[A-Z*`])/;
const PLACEHOLDER =
  /(^|[/_.:-])(foo|bar|baz|qux|xxx+|xyz|nnnn?|yyyy|my|your|some|path\/to|example|name|file|[xy])($|[/_.:-])|(^|\/)[Mm]y[A-Z]|Foo|Xxx|Your[A-Z]|\.\.\.|…/i;

export function isPlaceholder(name: string): boolean {
  return PLACEHOLDER.test(name.replace(/(^|\/)my(?=[a-z])/g, '$1'));
}

/** Judges the sentence at a place, and the line that introduces its list or block. */
export function wordingAt({ lines, codeLines }: Markdown, line: number, column: number): Wording {
  const text = lines[line - 1] ?? '';
  const before = text.slice(Math.max(column - 300, 0), column - 1);
  const prose = codeLines.has(line) ? (/\s(#|\/\/|←|--? ).*/.exec(text)?.[0] ?? '') : sentenceAt(lines, line, column);
  if (ABSENT.test(prose) || /(?<![\w-])(no|not|was)\s+[`*]*$/i.test(before)) return 'absent';
  if (DATED.test(prose)) return 'dated';
  if (WRITES.test(before)) return 'future';
  const context = `${introduction(lines, line)} ${prose}`;
  return EXAMPLE.test(context) ? 'example' : FUTURE.test(context) ? 'future' : 'plain';
}

/** Without its code and its paths, whose names may hold any word. */
function sentenceAt(lines: readonly string[], line: number, column: number): string {
  const [previous = '', text = '', next = ''] = [lines[line - 2], lines[line - 1], lines[line]];
  const continues = (first: string, second: string): boolean =>
    /^\s*[^\s|#>*+\d~-]/.test(second) && !/^\s*```/.test(second) && !/^\s*(#|```|~~~|\|)/.test(first);
  const before = `${continues(previous, text) ? previous : ''} ${text.slice(0, column - 1)}`.split(SENTENCE_END).at(-1);
  const [after] = `${text.slice(column - 1)} ${continues(text, next) ? next : ''}`.split(SENTENCE_END);
  return `${before}${after}`
    .replace(/`[^`]*`/g, ' ')
    .split(/\s+/)
    .filter((word) => !word.includes('/'))
    .join(' ');
}

function introduction(lines: readonly string[], line: number): string {
  const above = lines.slice(Math.max(line - 12, 0), line - 1).reverse();
  const lead = above.find((text) => /^#{1,6} |:\**\s*$/.test(text)) ?? '';
  return /:\**\s*$/.test(lead) || /example/i.test(lead)
    ? lead.replace(/`[^`]*`/g, ' ').replace(/examples?/i, 'example:')
    : '';
}
