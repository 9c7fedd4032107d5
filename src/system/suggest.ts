import { closest, distance } from 'fastest-levenshtein';

/** The known word that `word` is probably a misspelling of. */
export function suggest(word: string, known: readonly string[]): string | undefined {
  const sameLetters = known.find((candidate) => candidate.toLowerCase() === word.toLowerCase());
  if (sameLetters || known.length === 0) return sameLetters;
  const nearest = closest(word, known);
  return distance(word, nearest) <= Math.max(2, word.length / 3) ? nearest : undefined;
}
