import type { Config } from '../config/load.ts';
import type { Repo } from '../system/repo.ts';
import type { Tree } from '../tree/tree.ts';
import type { Registry, Step } from './step.ts';

export interface RegistrySource {
  repo: Repo;
  tree: Tree;
  config: Config;
}

/** Every step of the workflows that a pull request triggers. Empty when there are none. */
export async function loadRegistry({ tree, config }: RegistrySource): Promise<Registry> {
  const { parseYamlFile } = await import('../config/yaml-file.ts');
  const workflows = [...tree.files.keys()].filter((path) => /^\.github\/workflows\/[^/]+\.ya?ml$/.test(path)).sort();
  const steps: Step[] = [];
  for (const workflow of workflows) {
    const yaml = parseYamlFile(workflow, tree.read(workflow) ?? '');
    const { jobs = {} } = yaml.data as { jobs?: Record<string, { steps?: { run?: string; id?: string }[] }> };
    for (const [job, { steps: written = [] }] of Object.entries(jobs)) {
      for (const [index, { run }] of written.entries()) {
        if (!run) continue;
        const name =
          run
            .trim()
            .replace(/^(npm|pnpm|yarn|npx|node)( run)? /, '')
            .split(/\s/)[0] ?? 'step';
        const stem = name.replace(/^.*\/|\.\w+$/g, '').replace(/[^\w-]+/g, '-');
        const id = steps.some((step) => step.id === stem) ? `${stem}-${steps.length}` : stem;
        const skip = config.steps?.[id]?.skip ?? (/ (ci|install)\b/.test(run) ? 'installs packages' : undefined);
        const kind = (['format', 'lint', 'typecheck', 'test', 'build'] as const).find((k) => id.includes(k)) ?? 'check';
        const shell = ['bash', '-e', '{0}'];
        const facts = { writes: kind === 'build', readsHistory: false, programs: [], requires: [], tools: [] };
        steps.push({
          id,
          workflow,
          job,
          ...yaml.locate(['jobs', job, 'steps', index]),
          command: run.trim(),
          cwd: '.',
          kind,
          decision: skip ? 'skip' : 'run',
          reason: skip ?? 'a check',
          unchecked: false,
          after: config.steps?.[id]?.after ?? [],
          imports: [],
          tasks: skip ? [] : [{ script: run, shell, cwd: '.', env: {}, path: [], kind, ...facts }],
          continueOnError: false,
          assertsCleanTree: false,
          inputs: config.steps?.[id]?.inputs,
        });
      }
    }
  }
  return { steps, workflows };
}
