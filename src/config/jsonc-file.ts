import { getNodeValue, type Node, type ParseError, parseTree, printParseErrorCode } from 'jsonc-parser';
import { describeError, Problem } from '../system/problem.ts';

const MAX_CHARACTERS = 1024 * 1024;

/** A parsed JSON file, which may have comments and trailing commas. */
export interface JsoncFile {
  /** `undefined` when the file holds nothing but comments. */
  root?: Node;
  data: unknown;
  problemAt(node: Node | undefined, message: string): Problem;
}

/** Throws a Problem, with the place, for broken JSON and for input past the limit. `next` goes with every Problem. */
export function parseJsoncFile(file: string, text: string, next: string): JsoncFile {
  const problemAt = (at: { offset: number } | undefined, message: string): Problem => {
    const lines = text.slice(0, at?.offset ?? 0).split('\n');
    return new Problem(message, { place: { file, line: lines.length, column: (lines.at(-1)?.length ?? 0) + 1 }, next });
  };
  if (text.length > MAX_CHARACTERS) throw problemAt(undefined, 'the file is larger than the limit of 1 MiB');
  if (text.includes('\0')) throw new Problem('the file is not UTF-8', { place: { file }, next: 'Save it as UTF-8.' });
  const errors: ParseError[] = [];
  let parsed: JsoncFile;
  try {
    const root = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
    parsed = { root, data: root && getNodeValue(root), problemAt };
  } catch (error) {
    throw problemAt(undefined, `the JSON is nested too deeply (${describeError(error)})`);
  }
  const [error] = errors;
  if (!error) return parsed;
  const cause = printParseErrorCode(error.error).replace(/\B[A-Z]/g, ' $&');
  throw problemAt(error, `broken JSON: ${cause.toLowerCase()}`);
}
