import type { Markdown } from './markdown.ts';

/** What the words around a name say about it: it is gone, forbidden or optional; an example; or something to make. */
export type Wording = 'plain' | 'absent' | 'example' | 'future';

const words = (alternatives: string): RegExp => new RegExp(`(?<![\\w-])(?:${alternatives})(?![\\w-])`, 'i');

const ABSENT = words(
  [
    'removed|deleted|dropped|retired|gone|obsolete|deprecated|no longer|formerly|former|previously|used to|the old|legacy|fallback',
    'renamed|(?:moved|migrated|ported|extracted|split|copied|adapted) (?:out of|from)|(?:was|were|been) (?:moved|merged|split)',
    'replaces|replaced|superseded|instead of|rather than|there (?:is|are) no|(?:does|do|may|might) ?(?:not|n.t) exist',
    '(?:never|not|don.t) (?:re-?)?(?:create|add|introduce|put|commit|restore|use|run|call)',
    'if (?:it |one |they )?(?:is |are )?(?:present|available|exists?|missing|absent|any)|(?:if|when|whether|unless) .{0,40}exists?',
    'when (?:present|available)|optional|optionally|gitignored|git-ignored|untracked|not committed|upstream',
  ].join('|'),
);
const EXAMPLE = words(
  'e\\.g\\.?|i\\.e\\.?|for example|for instance|examples?\\**:|such as|like|say|suppose|hypothetical|bad|wrong|your|their|user.s',
);
const FUTURE = words(
  [
    'creates?|creating|created|add an?|new|generates?|generated|writes?|written|saves?|saved|outputs?|produces?|emits?',
    'will|would|planned|future|proposed|scaffolds?',
  ].join('|'),
);
const PLACEHOLDER =
  /(^|[/_.:-])(foo|bar|baz|qux|xxx+|xyz|nnnn?|yyyy|my|your|some|path\/to|example|name|file|[xy])($|[/_.:-])|(^|\/)[Mm]y[A-Z]|Foo|Xxx|Your[A-Z]|\.\.\.|…/i;

export function isPlaceholder(name: string): boolean {
  return PLACEHOLDER.test(name.replace(/(^|\/)my(?=[a-z])/g, '$1'));
}

/** Judges the sentence at a place, and the line that introduces its list or block. */
export function wordingAt({ lines }: Markdown, line: number, column: number): Wording {
  const text = lines[line - 1] ?? '';
  const previous = lines[line - 2] ?? '';
  const continues = /^\s*[^\s|#>*+\d-]/.test(text) && !/^\s*(#|```|~~~|\|)/.test(previous);
  const before = `${continues ? previous : ''} ${text.slice(Math.max(column - 300, 0), column - 1)}`;
  const after = text.slice(column - 1, column + 300);
  const sentence = `${before.split(/(?<!e\.g|i\.e)[.!?]\s+(?=[A-Z*`])/).at(-1)}${after.split(/[.!?]\s+(?=[A-Z*`])/)[0]}`;
  const prose = sentence.replace(/`[^`]*`|\S*\/\S*/g, ' ');
  if (ABSENT.test(prose) || /(?<![\w-])(no|not|was|old)\s+[`*]*$/i.test(before)) return 'absent';
  if (/(--out[\w-]*|\s-o|\s>+|\b(mkdir|touch|tee)\b[^&|;]*|\b(cp|mv) +\S+)[ =]+["']?$/.test(before)) return 'future';
  const context = `${introduction(lines, line)} ${prose}`;
  return EXAMPLE.test(context) ? 'example' : FUTURE.test(context) ? 'future' : 'plain';
}

function introduction(lines: readonly string[], line: number): string {
  const above = lines.slice(Math.max(line - 12, 0), line - 1).reverse();
  const lead = above.find((text) => /^#{1,6} |:\**\s*$/.test(text)) ?? '';
  return /:\**\s*$/.test(lead) || /example/i.test(lead)
    ? lead.replace(/`[^`]*`/g, ' ').replace(/examples?/i, 'example:')
    : '';
}
