// Native add-ons and programs whose reads have known bounds. Any other makes a step's inputs the whole tree.
import { basename, resolve } from 'node:path';
import type { Bound } from '../../tree/bounds.ts';
import type { TraceEvent } from './trace.ts';

/** A module resolver looks for files, and reads only package.json and tsconfig files. */
const RESOLVER: Bound[] = ['names', 'json'];

interface Addon {
  path: RegExp;
  bounds: Bound[];
  /** Exports, or `Class.method`, that read more than `bounds`. */
  unbounded?: string[];
  /** Classes that bundle files, and tell which through `getWatchFiles`. */
  bundlers?: string[];
}

const ADDONS: Addon[] = [
  { path: /\/@rollup\/rollup-[^/]+\/[^/]+$/, bounds: [] },
  { path: /\/(fsevents|bufferutil|utf-8-validate|@msgpackr-extract\/[^/]+|@oxc-parser\/[^/]+)\//, bounds: [] },
  { path: /\/lightningcss[^/]*\/[^/]+$/, bounds: [], unbounded: ['bundle', 'bundleAsync'] },
  { path: /\/(@unrs\/resolver-binding|@oxc-resolver\/binding)-[^/]+\/[^/]+$/, bounds: RESOLVER },
  {
    path: /\/@rolldown\/binding-[^/]+\/[^/]+$/,
    bounds: RESOLVER,
    unbounded: ['BindingWatcher.run', 'BindingDevEngine.run'],
    bundlers: ['BindingBundler'],
  },
];

export function knownAddon(file: string): Addon | undefined {
  return file.includes('/node_modules/') ? ADDONS.find(({ path }) => path.test(file)) : undefined;
}

const SYSTEM_PROGRAM = /^\/(usr\/)?s?bin\/[^/]+$/;
const READS_NO_FILES = new Set(['true', 'false', 'echo', 'sleep', 'uname', 'getconf', 'nproc', 'ps', 'pgrep', 'tput']);
const NATIVE_TYPESCRIPT = /\/node_modules\/@typescript\/(typescript|native-preview)-[^/]+\/lib\/(tsc|tsgo)$/;
const FIND_BY_NAME = /^(-type|-i?name|-i?path|-o|-not|-print0?|[^-].*)$/;

/** What a native program reads and writes, or `undefined` when that is not known. */
export function helperReads(file: string, args: readonly string[], cwd: string): TraceEvent[] | undefined {
  if (NATIVE_TYPESCRIPT.test(file)) return [['bound', 'code']];
  if (!SYSTEM_PROGRAM.test(file)) return undefined;
  const name = basename(file);
  if (READS_NO_FILES.has(name) || (name === 'ldd' && args.join() === '--version')) return [];
  if (name === 'find' && args.every((arg) => FIND_BY_NAME.test(arg))) return [['bound', 'names']];
  if (name === 'rm' && /^-(rf|fr)$/.test(args[0] ?? '') && !/[*?{]/.test(args.join())) {
    return args.slice(1).map((path) => ['replace', resolve(cwd, path)]);
  }
  return undefined;
}
