// Reading what a client sent. A field of another type counts as absent.

export type Fields = Record<string, unknown>;

export function isFields(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function fieldsOf(value: unknown): Fields {
  return isFields(value) ? value : {};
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
