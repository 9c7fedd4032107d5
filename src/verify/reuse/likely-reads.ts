// The tree stands for what a program reads unseen, except for ignored files. These are the ones that it is likely to read.
import { changedAt } from '../../record/observed/disk-state.ts';
import { CLOCK_SLACK_MS } from '../../record/outputs.ts';
import type { Sighting, Use } from '../../runner/observe/sighting.ts';
import { entriesOf, statsAt } from '../../system/files.ts';
import { isUnderAny, relativeTo } from '../../system/paths.ts';
import type { Repo } from '../../system/repo.ts';
import { ignoredOnDisk } from '../../tree/ignored.ts';
import type { WorkingTree } from '../../tree/working.ts';

/** Generated code and local settings. */
const SOURCE = /\.([cm]?[jt]sx?|vue|svelte|pyi?|go|rs|rb|php|sh|json|ya?ml|toml|ini|cfg|conf)$/;
const TYPESCRIPT = /\.[cm]?tsx?$/;
/** Packages, caches and output. */
const NO_SOURCE_INSIDE =
  /(^|\/)(\.[^/]*|node_modules|vendor|v?env|site-packages|__pycache__|dist|build|out|target|coverage|htmlcov|te?mp|logs?)\//;
const MAX_VISITED = 2000;

export interface Workings {
  repo: Repo;
  onDisk: WorkingTree;
  /** The paths that steps are known to write. */
  outputs: ReadonlySet<string>;
  startedAt: number;
}

export function likelyReads(
  { gap, bounds, mentioned }: Sighting,
  { repo, onDisk, outputs, startedAt }: Workings,
): Use[] {
  if (!gap && !bounds.has('code')) return [];
  const named = [...mentioned].flatMap((path) => relativeTo(onDisk.root, path) ?? []);
  const sources = ignoredSources(repo, onDisk.root).filter((path) => (gap ? SOURCE : TYPESCRIPT).test(path));
  return [...named, ...sources].flatMap((path): Use[] => {
    const absolute = `${onDisk.root}/${path}`;
    if (onDisk.files.has(path) || isUnderAny(path, outputs)) return [];
    const stats = statsAt(absolute);
    if (!stats) return [{ kind: 'stat', path: absolute, wasThere: false }];
    // One that changed meanwhile is most likely its own output.
    const isInput = stats.isFile() && changedAt(stats) < startedAt - CLOCK_SLACK_MS;
    return isInput ? [{ kind: 'read', path: absolute, wasThere: false }] : [];
  });
}

/** Nearest first. */
function ignoredSources(repo: Repo, root: string): string[] {
  const paths = ignoredOnDisk(repo, root).filter((path) => !NO_SOURCE_INSIDE.test(path));
  for (const path of paths) {
    if (paths.length > MAX_VISITED) break;
    if (!path.endsWith('/')) continue;
    for (const entry of entriesOf(`${root}/${path}`)) {
      const inner = `${path}${entry.name}${entry.isDirectory() ? '/' : ''}`;
      if (!NO_SOURCE_INSIDE.test(inner)) paths.push(inner);
    }
  }
  return paths.slice(0, MAX_VISITED);
}
