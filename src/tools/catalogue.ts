import { JAVASCRIPT } from './catalogue/javascript.ts';
import type { Catalogue } from './tool.ts';

export const CATALOGUE: Catalogue = { ...JAVASCRIPT };

const KEYS = new Map(
  Object.entries(CATALOGUE).flatMap(([key, tool]) =>
    [key, ...(tool.aliases ?? [])].map((name) => [name, key] as const),
  ),
);

/** The catalogue key of a program, a package or a Python module. */
export function toolKey(name: string): string | undefined {
  return KEYS.get(name);
}
