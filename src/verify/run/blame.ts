// Tells the user's failure from a step that cannot run here, by trying it on the base commit.
import { Passes } from '../../record/passes.ts';
import { shortList } from '../../system/text.ts';
import type { PlannedStep, RunOptions, StepResult } from '../events.ts';
import { Fingerprints } from '../fingerprints.ts';
import { baseOf } from '../status.ts';
import type { Walk, WalkSources } from '../walk.ts';
import { SAYS_MISSING } from './ignored-files.ts';
import type { OpenPool } from './rooms.ts';
import { runRound } from './round.ts';
import { TIMED_OUT } from './run-task.ts';

function lacking({ missing = [] }: PlannedStep, walk: Walk): string[] {
  return missing.filter((id) => !walk.hasPassed({ id }));
}

/** It is undecided, or it missed something after a step that did not run. */
export function isInDoubt(step: PlannedStep, { status, tail = '', clues = [] }: StepResult, walk: Walk): boolean {
  if (status !== 'failed' && status !== 'error') return false;
  return step.triable === true || (lacking(step, walk).length > 0 && SAYS_MISSING.test([tail, ...clues].join('\n')));
}

/** Why the step cannot run here; `undefined` when the failure is the user's. */
export async function excuseFor(
  step: PlannedStep,
  result: StepResult,
  walk: Walk,
  { openPool, options }: { openPool: OpenPool; options: RunOptions },
): Promise<string | undefined> {
  const cannot = (why: string): string => `it is unable to run here: ${why}`;
  if (step.triable && (result.status === 'error' || result.reason?.startsWith(TIMED_OUT)))
    return cannot(result.reason ?? '');
  if (step.triable && walk.sources.passes.record.steps[step.id]) return undefined;
  const missing = lacking(step, walk);
  if (await passesOnBase(step, walk.sources, openPool, options)) return undefined;
  if (!step.triable) return `it needs what ${shortList(missing)} would make, which did not run here`;
  return cannot(`it fails on the base commit too (see ${result.log})`);
}

async function passesOnBase(
  step: PlannedStep,
  sources: WalkSources,
  openPool: OpenPool,
  options: RunOptions,
): Promise<boolean> {
  const base = await baseOf(sources.project);
  if (!base || base.tree.id === sources.project.tree.id) return false;
  options.onEvent?.({ type: 'trying-base', step });
  const project = { ...sources.project, ...base };
  const fingerprints = await Fingerprints.open(project);
  const onBase = {
    ...sources,
    project,
    fingerprints,
    passes: new Passes(project.repo, fingerprints.caller.installRoot),
  };
  const { walk } = await runRound(onBase, await openPool(onBase), {
    steps: [step],
    options: { signal: options.signal },
    logName: ({ id }) => `${id}.base`,
    onStart() {},
    onEnd() {},
  });
  return walk.hasPassed(step);
}
