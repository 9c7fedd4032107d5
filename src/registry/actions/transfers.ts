import type { ActionStep } from '../../workflow/model.ts';
import { unfilled } from '../../workflow/value.ts';
import { INSTALLED } from '../judge/paths.ts';
import { actionName } from './classify.ts';

export interface Sending {
  type: 'upload';
  /** The artifact's name, or the cache's key. */
  name: string;
  isCache: boolean;
  /** From the root. Absent when some lie outside the repository or are not known. */
  paths?: string[];
  includesHidden: boolean;
  /** It happens when the job ends. */
  atEnd: boolean;
}

export interface Fetching {
  type: 'download';
  /** One name or key, or else a glob of names. With neither, its files come from somewhere that cannot be read. */
  name?: string;
  pattern?: string;
  isCache: boolean;
  /** From the root. Absent when it lies outside the repository or is not known. */
  into?: string;
  /** When each artifact gets a folder of its name. */
  ownFolders: 'never' | 'always' | 'if-several';
}

/** What an action hands to later jobs, or takes from earlier ones. */
export type Transfer = Sending | Fetching;

type Locate = (path: string) => string | undefined;

/** These only make a tool faster, and some can hide a failure. */
const TOOL_CACHE =
  /(^|\/)(\.turbo|\.nx|\.pnpm-store|\.npm|\.gradle|\.tox|[^/]*cache)(\/|$)|(^|\/)(target|vendor(\/bundle)?)$/;

function pathsOf(input: string, locate: Locate): (string | undefined)[] {
  const lines = input.split('\n').map((line) => line.trim());
  return lines
    .filter((line) => line !== '' && !line.startsWith('#'))
    .flatMap((line) => {
      const path = unfilled(line) ? undefined : locate(line.replace(/^!/, ''));
      if (!line.startsWith('!')) return [path];
      return path === undefined ? [] : [`!${path}`];
    });
}

/** Every room has the install and a repository already. */
function withoutInstall(paths: readonly string[]): string[] {
  const kept = paths.filter((path) => path.startsWith('!') || !INSTALLED.test(path));
  if (kept.every((path) => path.startsWith('!'))) return [];
  return kept.some((path) => /^(\.|\*\*?(\/\*)?)$/.test(path))
    ? [...kept, '!**/node_modules', '!.venv', '!.git']
    : kept;
}

function cacheTransfers(
  name: string,
  { key = '', path = '', ...inputs }: Record<string, string>,
  locate: Locate,
): Transfer[] {
  const own = pathsOf(path, locate).filter((one): one is string => one !== undefined && !TOOL_CACHE.test(one));
  const paths = withoutInstall(own);
  if (paths.length === 0) return [];
  const shared = { name: key.trim(), isCache: true };
  const restore: Fetching = { ...shared, type: 'download', into: '.', ownFolders: 'never' };
  const save: Sending = { ...shared, type: 'upload', paths, includesHidden: true, atEnd: !name.endsWith('/save') };
  const restores = !name.endsWith('/save') && inputs['lookup-only'] !== 'true';
  return [...(restores ? [restore] : []), ...(name.endsWith('/restore') ? [] : [save])];
}

function download({ uses, inputs }: ActionStep, locate: Locate): Fetching {
  const { name, pattern, path = '' } = inputs;
  const into = unfilled(path) ? undefined : locate(path.trim() || '.');
  const isFromThisRun =
    actionName(uses) === 'actions/download-artifact' && !inputs['github-token'] && !inputs['artifact-ids'];
  const wanted = name ? { name } : { pattern: pattern || '*' };
  // Since version 5, a lone artifact gets no folder of its own.
  const apart = Number(/@v(\d+)/.exec(uses)?.[1]) >= 5 ? 'if-several' : 'always';
  const ownFolders = name || inputs['merge-multiple'] === 'true' ? 'never' : apart;
  return { type: 'download', ...(isFromThisRun ? wanted : {}), isCache: false, into, ownFolders };
}

/** `locate` gives a path of the workspace from the repository's root. */
export function transfersOf(step: ActionStep, locate: Locate): Transfer[] {
  const name = actionName(step.uses);
  const { inputs } = step;
  if (/^actions\/cache(\/save|\/restore)?$/.test(name)) return cacheTransfers(name, inputs, locate);
  if (name.endsWith('download-artifact')) return [download(step, locate)];
  if (name !== 'actions/upload-artifact') return [];
  const paths = pathsOf(inputs.path ?? '', locate);
  return [
    {
      type: 'upload',
      name: inputs.name || 'artifact',
      isCache: false,
      paths: paths.every((path) => path !== undefined) ? withoutInstall(paths) : undefined,
      includesHidden: inputs['include-hidden-files'] === 'true',
      atEnd: false,
    },
  ];
}
