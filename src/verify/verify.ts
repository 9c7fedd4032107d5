import { misspeltIds } from '../registry/drift.ts';
import { Problem } from '../system/problem.ts';
import { count } from '../system/text.ts';
import type { RunOptions, RunResult } from './events.ts';
import { isFilteredOut, openProject, type Project, runnableSteps, TreeChanged } from './project.ts';
import { notCheckedIn, runSteps } from './run-steps.ts';
import type { Scope } from './scope/scope.ts';

export interface VerifyOptions extends Omit<RunOptions, 'checkout' | 'carryOn' | 'extent'> {
  /** Any folder in the repository. The current one by default. */
  cwd?: string;
  /** Check only what has changed. */
  changed?: boolean;
  /** Check only these files or folders, counted from `cwd`. */
  paths?: readonly string[];
  /** Called before a scoped run starts. */
  onScope?(scope: Scope): void;
}

export interface VerifyResult extends RunResult {
  /** Of a scoped run: the files that it was about. */
  files?: string[];
}

const MAX_REPLANS = 2;

/** Runs what a pull request's CI would run, and records what passes. Throws a Problem when it cannot check at all. */
export async function verify(options: VerifyOptions = {}): Promise<VerifyResult> {
  for (let replans = 0; ; replans++) {
    try {
      const project = await openProject(options.cwd);
      const misspelt = misspeltIds(project.registry.steps, project.config);
      return { ...(await verifyProject(project, options)), ...(misspelt.length > 0 && { misspelt }) };
    } catch (error) {
      if (!(error instanceof TreeChanged) || replans === MAX_REPLANS) throw error;
    }
  }
}

async function verifyProject(project: Project, options: VerifyOptions): Promise<VerifyResult> {
  const isScoped = options.changed || Boolean(options.paths?.length);
  const steps = runnableSteps(project);
  if (steps.length === 0 && !isFilteredOut(project)) throw nothingToRun(project);
  if (!isScoped) return runSteps(project, steps, { ...options, extent: 'full' });

  const { scopeSteps } = await import('./scope/scope-steps.ts');
  const scope = await scopeSteps(project, {
    paths: options.paths,
    force: options.force,
    cwd: options.cwd ?? process.cwd(),
  });
  options.onScope?.(scope);
  const result = await runSteps(project, scope.steps, { ...options, carryOn: true, extent: 'scoped' });
  return { ...result, files: scope.files };
}

function nothingToRun(project: Project): Problem {
  const { workflows } = project.registry;
  if (workflows[0] === undefined) {
    return new Problem('no checks found: no workflow in .github/workflows runs on a pull request', {
      next: 'Add a workflow with `on: pull_request`.',
    });
  }
  const left = notCheckedIn(project);
  const undecided = left.find(({ approvable }) => approvable);
  const lines = left.slice(0, 10).map(({ id, decision, reason }) => `  ${id} (${decision}): ${reason}`);
  const decide = undecided
    ? [`To run one, add to .agents/agentguard.yml: steps: { ${undecided.id}: { run: true } }`]
    : [];
  return new Problem(`no checks found that can run here, in ${count(project.registry.steps.length, 'CI step')}`, {
    place: { file: workflows[0] },
    next: [...lines, ...decide, '`agentguard plan` shows each step and why.'].join('\n'),
  });
}
