import { posix } from 'node:path';
import { list } from '../../shell/options.ts';

const JAVASCRIPT = list('.js .jsx .mjs .cjs');
export const TYPESCRIPT = list('.ts .tsx .mts .cts');
const COMPONENTS = list('.vue .svelte .astro .gjs .gts');
export const SCRIPTS = [...JAVASCRIPT, ...TYPESCRIPT, ...COMPONENTS];
export const PYTHON = list('.py .pyi');
export const MARKDOWN = list('.md .markdown');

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
