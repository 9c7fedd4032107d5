import { list } from '../../shell/options.ts';
import type { CheckKind } from '../kind.ts';
import type { Catalogue, Tool } from '../tool.ts';

export const GLUE: Tool = { kind: 'glue' };
export const LINT: Tool = { kind: 'lint' };
export const TYPECHECK: Tool = { kind: 'typecheck' };
export const TEST: Tool = { kind: 'test' };
export const CHECK: Tool = { kind: 'check' };
export const BUILD: Tool = { kind: 'build', writes: true };
export const GENERATE: Tool = { kind: 'build', writes: true, generates: true };
export const ONLINE: Tool = { kind: 'check', needs: 'the network' };
export const INSTALL: Tool = { kind: 'setup', does: 'installs software' };
export const BENCHMARK: Tool = { kind: 'ci-only', does: 'measures speed' };
export const UPLOAD: Tool = { kind: 'ci-only', does: 'reports to a service' };
export const PUBLISH: Tool = unsafe('publishes');
export const DEPLOY: Tool = unsafe('changes a remote service');
export const SERVE: Tool = { ...unsafe('starts a server'), serves: true };
export const CONFIGURE: Tool = unsafe('changes settings');
export const REWRITE: Tool = { ...GENERATE, does: 'rewrites source files' };
/** After it, CI's checks test other dependencies than the repository names. */
export const RELOCK: Tool = { ...unsafe('rewrites the manifest or the lockfile'), taints: true };

export const WATCH = { '--watch': 'never ends' };

export function unsafe(does: string): Tool {
  return { kind: 'unsafe', does };
}

/** The same entry for several programs. */
export function each(names: string, tool: Tool): Catalogue {
  return Object.fromEntries(list(names).map((name) => [name, tool]));
}

/** A check that fixes what it finds when it is given one of `options`. The first is its fixer. */
export function fixesWith(kind: CheckKind, options: string): Tool {
  const fixOptions = list(options);
  return { kind, fixOptions, checkWith: [], fixer: { add: fixOptions.slice(0, 1) } };
}

/** A formatter that writes unless it is given one of `options`. The first makes it fail on a difference. */
export function formatsUnless(options: string): Tool {
  const fixesUnless = list(options);
  return { kind: 'format', fixesUnless, checkWith: fixesUnless.slice(0, 1), fixer: { remove: fixesUnless } };
}

/** A formatter that writes only when it is given one of `write`, and fails on a difference with the first of `check`. */
export function formatsWith(write: string, check: string): Tool {
  const [fixOptions, remove] = [list(write), list(check)];
  return { kind: 'format', fixOptions, checkWith: remove.slice(0, 1), fixer: { remove, add: fixOptions.slice(0, 1) } };
}

/** `tool`, except that it only checks when it is given one of `options`. */
export function checksWith(options: string, tool: Tool): Tool {
  return { ...tool, checkOptions: list(options) };
}
