import type { Config } from '../../config/load.ts';
import type { Registry } from '../../registry/step.ts';
import type { Repo } from '../../system/repo.ts';
import type { Tree } from '../../tree/tree.ts';
import type { Scope, ScopeRequest } from './scope.ts';

/** The steps that a change needs. Runs nothing. */
export async function scopeSteps(
  project: { repo: Repo; config: Config; tree: Tree; registry: Registry },
  _request: ScopeRequest = {},
): Promise<Scope> {
  const steps = project.registry.steps.filter((step) => step.decision === 'run');
  const verdicts = steps.map(({ id }) => ({ id, extent: 'whole' as const, reason: 'it cannot be narrowed' }));
  return { source: 'everything', files: [], steps, verdicts };
}
