// Steps that were found not to run here, whatever the user changed.
import type { Step } from '../registry/step.ts';
import { digest } from '../system/hash.ts';
import type { WalkSources } from './walk.ts';

/** After this, the base commit may well have been mended. */
const REMEMBERED_MS = 7 * 24 * 3_600_000;

/** An undecided step is tried again when it or the machine changes. A known check runs again on any other content. */
export function unableKey(step: Step, { project, fingerprints }: WalkSources): string {
  return digest(
    step.tasks,
    step.tasks.map((task) => fingerprints.machineOf(task)),
    step.triable || project.tree.id,
  );
}

export function reasonUnable(step: Step, sources: WalkSources): string | undefined {
  const found = sources.passes.record.unable[step.id];
  return found && Date.now() - found.at < REMEMBERED_MS && found.key === unableKey(step, sources)
    ? found.reason
    : undefined;
}
