import { COMPILED } from './catalogue/compiled.ts';
import { GENERAL } from './catalogue/general.ts';
import { JAVASCRIPT } from './catalogue/javascript.ts';
import { JAVASCRIPT_BUILDS } from './catalogue/javascript-builds.ts';
import { PYTHON } from './catalogue/python.ts';
import { RUBY_AND_PHP } from './catalogue/ruby-and-php.ts';
import { RUST_AND_GO } from './catalogue/rust-and-go.ts';
import type { Catalogue } from './tool.ts';

export const CATALOGUE: Catalogue = {
  ...JAVASCRIPT,
  ...JAVASCRIPT_BUILDS,
  ...PYTHON,
  ...RUST_AND_GO,
  ...RUBY_AND_PHP,
  ...COMPILED,
  ...GENERAL,
};

const KEYS = new Map(
  Object.entries(CATALOGUE).flatMap(([key, tool]) =>
    [key, ...(tool.aliases ?? [])].map((name) => [name, key] as const),
  ),
);

/** The catalogue key of a program, a package or a Python module. */
export function toolKey(name: string): string | undefined {
  return KEYS.get(name);
}
