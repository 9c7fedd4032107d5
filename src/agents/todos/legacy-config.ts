import { findNodeAtLocation, getNodeValue, type ParseError, parseTree, printParseErrorCode } from 'jsonc-parser';
import * as v from 'valibot';
import { legacyTodos } from '../../config/sections/todos.ts';
import { Problem } from '../../system/problem.ts';
import { DEFAULT_SETTINGS, type TodoConfig } from './settings.ts';

const MAX_CHARACTERS = 1024 * 1024;

/** A `.todo-enforcer.json`, which may have comments, trailing commas and keys that mean nothing here. */
export function parseLegacyConfig(file: string, text: string): TodoConfig {
  const problemAt = (offset: number, message: string): Problem =>
    new Problem(message, { place: { file, line: text.slice(0, offset).split('\n').length }, next: 'Mend that line.' });
  if (text.length > MAX_CHARACTERS) throw new Problem('the file is over the limit of 1 MiB', { place: { file } });
  if (text.includes('\0')) throw new Problem('the file is not UTF-8', { place: { file }, next: 'Save it as UTF-8.' });

  const errors: ParseError[] = [];
  const root = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [error] = errors;
  if (error) {
    const cause = printParseErrorCode(error.error).replace(/\B[A-Z]/g, ' $&');
    throw problemAt(error.offset, `broken JSON: ${cause.toLowerCase()}`);
  }
  if (!root) return {};
  if (root.type !== 'object') throw problemAt(root.offset, 'the file must hold a JSON object');

  const withoutNulls: unknown = JSON.parse(JSON.stringify(getNodeValue(root), (_key, value) => value ?? undefined));
  const result = v.safeParse(legacyTodos, withoutNulls, { abortEarly: true });
  if (!result.success) {
    const [issue] = result.issues;
    const path = (issue.path ?? []).map(({ key }) => key as string | number);
    const node = findNodeAtLocation(root, path) ?? findNodeAtLocation(root, path.slice(0, -1)) ?? root;
    throw problemAt(node.offset, `${path.join('.')} ${causeOf(issue)}`);
  }
  // In this format an empty list of rules stands for the default ones.
  return result.output.rules?.length === 0 ? { ...result.output, rules: DEFAULT_SETTINGS.rules } : result.output;
}

function causeOf({ input, message, expected, received }: v.BaseIssue<unknown>): string {
  if (input === undefined) return 'is missing';
  return message.startsWith('Invalid ') ? `must be ${expected}, not ${received}` : message;
}
