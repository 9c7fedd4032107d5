import { CONFIG_FILE, findConfig, loadConfig } from '../config/load.ts';
import { parseYamlFile } from '../config/yaml-file.ts';
import { type Drift, findDrift } from '../registry/drift.ts';
import { loadRegistry } from '../registry/load.ts';
import type { Step } from '../registry/step.ts';
import { openRepo } from '../system/repo.ts';
import { workingTree } from '../tree/working.ts';
import { findStaleWiring, type StaleWiring } from './stale.ts';

export interface Comparison {
  steps: Step[];
  drift: Drift[];
  wiring: StaleWiring[];
}

/** Compares CI with the config and the wiring. The answer does not depend on which files have changed. */
export async function compareWithCi(cwd?: string): Promise<Comparison> {
  const repo = openRepo(cwd);
  const [tree, config] = await Promise.all([workingTree(repo), loadConfig(repo)]);
  const { steps } = await loadRegistry({ repo, tree, config, unfiltered: true });
  const { file, text } = findConfig(tree.read) ?? { file: CONFIG_FILE, text: '' };
  const drift = findDrift(steps, config, parseYamlFile(file, text).locate);
  return { steps, drift, wiring: await findStaleWiring(repo) };
}
