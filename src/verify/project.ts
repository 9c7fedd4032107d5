import { type Config, loadConfig } from '../config/load.ts';
import { loadRegistry } from '../registry/load.ts';
import type { Registry, Step } from '../registry/step.ts';
import { Problem } from '../system/problem.ts';
import { openRepo, type Repo } from '../system/repo.ts';
import type { Tree } from '../tree/tree.ts';
import { type WorkingTree, workingTree } from '../tree/working.ts';

/** Some content of a repository, with the config and the steps that this content itself defines. */
export interface Project {
  repo: Repo;
  config: Config;
  tree: Tree;
  registry: Registry;
  /** The working tree, when `tree` is other content and the caller had it at hand. */
  working?: WorkingTree;
  /** The commit that steps which read history are about; HEAD by default. */
  rev?: string;
}

/** The tree changed between the plan and the run, such as while waiting for another run. */
export class TreeChanged extends Problem {}

export async function openProject(cwd: string = process.cwd()): Promise<Project> {
  const repo = openRepo(cwd);
  const [tree, config] = await Promise.all([workingTree(repo), loadConfig(repo)]);
  return { repo, config, tree, working: tree, registry: await loadRegistry({ repo, tree, config }) };
}

/** For the index, a commit, or a working tree that is already scanned. */
export async function projectAt(repo: Repo, tree: Tree, more: Pick<Project, 'working' | 'rev'> = {}): Promise<Project> {
  const working = isOnDisk(repo, tree) ? tree : more.working;
  const config = await (working?.id === tree.id ? loadConfig(repo) : loadConfig(repo, tree.read));
  return {
    repo,
    config,
    tree,
    working,
    rev: more.rev,
    registry: await loadRegistry({ repo, tree, config, rev: more.rev }),
  };
}

export async function workingTreeOf({ repo, tree, working }: Project): Promise<WorkingTree> {
  return working ?? (isOnDisk(repo, tree) ? tree : workingTree(repo));
}

function isOnDisk(repo: Repo, tree: Tree): tree is WorkingTree {
  return 'root' in tree && tree.root === repo.root;
}

export function runnableSteps({ registry }: Project): Step[] {
  return registry.steps.filter((step) => step.decision === 'run');
}

/** CI has checks, and its `paths` filters would run none of them for this change. */
export function isFilteredOut(project: Project): boolean {
  return runnableSteps(project).length === 0 && project.registry.steps.some((step) => step.filtered);
}
