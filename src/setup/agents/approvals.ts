import { gateRunRequest } from '../../agents/gate/approval.ts';
import { todoTrustRequests } from '../../agents/todos/approval.ts';
import { loadConfig } from '../../config/load.ts';
import type { TrustRequest } from '../../config/trust.ts';
import { skillApprovals } from '../../skills/approvals.ts';
import type { Repo } from '../../system/repo.ts';
import { openProject } from '../../verify/project.ts';

/** Everything that the repository asks to have run, approved or not. */
export async function trustRequests(repo: Repo): Promise<TrustRequest[]> {
  const config = await loadConfig(repo);
  const runsChecks = (config.gate?.run ?? 'never') !== 'never';
  return [
    ...(runsChecks ? [gateRunRequest(await openProject(repo.root))] : []),
    ...(await todoTrustRequests(repo, config.todos)),
    ...skillApprovals(repo, config),
  ];
}
