// Reading data of unknown shape, such as a payload or a manifest. A field of another type counts as absent.
import { attempt } from './attempt.ts';

export type Fields = Record<string, unknown>;

export function isFields(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function fieldsOf(value: unknown): Fields {
  return isFields(value) ? value : {};
}

/** The fields of some text; none when it is absent or broken. */
export function parseFields(text = '', parse: (text: string) => unknown = JSON.parse): Fields {
  return fieldsOf(attempt(() => parse(text)));
}

/** The first of `keys` that holds text. */
export function keyOf(fields: Fields, ...keys: string[]): string | undefined {
  return keys.find((key) => typeof fields[key] === 'string');
}

export function textOf(fields: Fields, ...keys: string[]): string | undefined {
  const key = keyOf(fields, ...keys);
  return key === undefined ? undefined : (fields[key] as string);
}

export function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}
