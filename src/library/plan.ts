import type { ParityResult } from '../report/parity.ts';
import type { Plan, PlanOptions } from '../verify/plan.ts';

export type { ParityFinding, ParityResult } from '../report/parity.ts';
export type { Plan, PlanOptions, PlanStep } from '../verify/plan.ts';

/** What `agentguard plan --json` prints. Throws a Problem for bad input. */
export async function plan(options: PlanOptions = {}): Promise<Plan> {
  const { makePlan } = await import('../verify/plan.ts');
  return (await makePlan(options)).plan;
}

/** What `agentguard parity --json` prints. Throws a Problem for bad input. */
export async function parity(options: { cwd?: string } = {}): Promise<ParityResult> {
  const [{ compareWithCi }, { parityResult }] = await Promise.all([
    import('../setup/parity.ts'),
    import('../report/parity.ts'),
  ]);
  return parityResult(await compareWithCi(options.cwd));
}
