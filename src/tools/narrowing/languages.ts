import { posix } from 'node:path';
import { words } from './arguments.ts';

export const JAVASCRIPT = words('.js .jsx .mjs .cjs');
export const TYPESCRIPT = words('.ts .tsx .mts .cts');
export const COMPONENTS = words('.vue .svelte .astro .gjs .gts');
export const SCRIPTS = [...JAVASCRIPT, ...TYPESCRIPT, ...COMPONENTS];
export const PYTHON = words('.py .pyi');
export const MARKDOWN = words('.md .markdown');

const TYPED = [...SCRIPTS, '.json'];

/** The only files that these type checkers read, besides their config. */
export const TYPE_CHECKED: ReadonlyMap<string, readonly string[]> = new Map([
  ['tsc', TYPED],
  ['tsgo', TYPED],
  ['vue-tsc', [...TYPED, '.md']],
  ['svelte-check', TYPED],
  ['mypy', [...PYTHON, '.typed']],
  ['pyright', [...PYTHON, '.typed', '.ipynb']],
]);

export function hasExtension(path: string, extensions: readonly string[]): boolean {
  return extensions.includes(posix.extname(path).toLowerCase());
}
