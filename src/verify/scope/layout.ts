import type { Config } from '../../config/load.ts';
import { workspaceRoot } from '../../shell/workspaces.ts';
import { globMatcher } from '../../system/globs.ts';
import type { Tree } from '../../tree/tree.ts';
import type { Layout } from './change.ts';
import { roleOf } from './file-role.ts';
import { builtPackages } from './packages/built.ts';
import { cargoPackages } from './packages/cargo.ts';
import { goPackages } from './packages/go.ts';
import { PackageGraph } from './packages/graph.ts';
import { javaScriptPackages } from './packages/javascript.ts';

function once<Key, Value>(make: (key: Key) => Value): (key: Key) => Value {
  const made = new Map<Key, Value>();
  return (key) => {
    if (!made.has(key)) made.set(key, make(key));
    return made.get(key) as Value;
  };
}

export function readLayout(root: string, tree: Tree, config: Config): Layout {
  const readers = { javascript: javaScriptPackages, cargo: cargoPackages, go: goPackages };
  // Tasks of one workspace share a graph, so that its packages can be compared by identity.
  const javaScriptRoot = once((cwd: string) => workspaceRoot(tree, cwd) ?? '.');
  const graphs = once((ecosystem: keyof typeof readers) =>
    once((cwd: string) => new PackageGraph(readers[ecosystem](tree, cwd))),
  );
  const built = once((graph: PackageGraph) => builtPackages(root, tree, graph));
  return {
    tree,
    role: once((path: string) => roleOf(path, tree)),
    isDoc: globMatcher(config.docs ?? []),
    graph: (ecosystem, cwd) => graphs(ecosystem)(ecosystem === 'javascript' ? javaScriptRoot(cwd) : cwd),
    built,
  };
}
