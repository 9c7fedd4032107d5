// Steps that were found not to run here, whatever the user changed.
import { posix } from 'node:path';
import type { Step } from '../registry/step.ts';
import { digest } from '../system/hash.ts';
import type { WalkSources } from './walk.ts';

/** After this, the base commit may well have been mended. */
const REMEMBERED_MS = 7 * 24 * 3_600_000;

/** An undecided step is tried again when it, a file that it names or the machine changes. A known check runs again on any other content. */
export function unableKey(step: Step, { project, fingerprints }: WalkSources): string {
  const named = step.tasks.flatMap(({ script, cwd }) =>
    (script.match(/[\w@./-]+/g) ?? []).map((word) => posix.join(cwd, word)),
  );
  return digest(
    step.tasks,
    step.tasks.map((task) => fingerprints.machineOf(task)),
    step.triable ? named.map((path) => project.tree.files.get(path)) : project.tree.id,
  );
}

export function reasonUnable(step: Step, sources: WalkSources): string | undefined {
  const found = sources.passes.record.unable[step.id];
  return found && Date.now() - found.at < REMEMBERED_MS && found.key === unableKey(step, sources)
    ? found.reason
    : undefined;
}
