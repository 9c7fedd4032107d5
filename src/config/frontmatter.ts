import { describeError } from '../system/problem.ts';
import { parseYamlFile } from './yaml-file.ts';

export interface Frontmatter {
  /** `undefined` when the file has no frontmatter. */
  fields?: Record<string, unknown>;
  /** Why a strict YAML parser refuses it. `fields` then holds what could be read all the same. */
  flaw?: string;
  body: string;
  /** The line of a top-level key, or 1. */
  lineOf(key: string): number;
}

const BLOCK = /^\s*---[ \t]*\r?\n((?:[^\n]*\n)*?)(?:---|\.\.\.)[ \t]*(?:\r?\n|$)/;
const MAX_ENTRIES = 100;
const ENTRY = /^([\w-]+):[ \t]*(.*)$/s;

/** Splits a Markdown file into its YAML header and its body. Never throws. */
export function parseFrontmatter(text: string): Frontmatter {
  const [block, yaml = ''] = BLOCK.exec(text) ?? [];
  if (block === undefined) return { body: text, lineOf: () => 1 };
  const lineOf = (key: string): number =>
    Math.max(block.split('\n').findIndex((line) => line.startsWith(`${key}:`)) + 1, 1);
  const body = text.slice(block.length);
  try {
    return { fields: readMapping(yaml), body, lineOf };
  } catch (error) {
    return { fields: readEachEntry(yaml), flaw: describeError(error).replace(/^\S*: |\. Mend .*$/g, ''), body, lineOf };
  }
}

function readMapping(yaml: string): Record<string, unknown> {
  const data = parseYamlFile('', yaml).data ?? {};
  if (typeof data !== 'object' || Array.isArray(data)) throw new Error('it is not a mapping of keys to values');
  return data as Record<string, unknown>;
}

/** An entry that is not YAML, as with `description: Use when: …`, is taken as plain text. */
function readEachEntry(yaml: string): Record<string, unknown> {
  const entries = yaml.split(/\r?\n(?=[\w-]+:)/, MAX_ENTRIES).flatMap((entry): [string, unknown][] => {
    try {
      return Object.entries(readMapping(entry));
    } catch {
      const [, key, value = ''] = ENTRY.exec(entry) ?? [];
      return key ? [[key, value.replace(/\s+/g, ' ').trim()]] : [];
    }
  });
  return Object.fromEntries(entries);
}

/** The first heading, or else the first line with text. */
export function titleOf(body: string): string {
  const lines = body.split('\n').map((line) => line.trim());
  const first = lines.find((line) => line !== '' && !line.startsWith('<!--')) ?? '';
  const beforeCode = lines.slice(0, (lines.findIndex((line) => /^(```|~~~)/.test(line)) + 1 || lines.length + 1) - 1);
  return (beforeCode.find((line) => /^#{1,6}\s+\S/.test(line)) ?? first).replace(/^#+\s+/, '');
}
