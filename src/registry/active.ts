import { type Draft, isTriable, runs, writes } from './draft.ts';

function isPreparation({ verdict, tasks }: Draft): boolean {
  return verdict.kind === 'setup' && tasks.length > 0;
}

/** A generator can fail on its sources, and `cp` on a file that was deleted. */
function canFail(draft: Draft): boolean {
  return runs(draft) || (writes(draft) && Boolean(draft.piece.needsFiles));
}

/**
 * The drafts that take part in a run: checks, steps that can be tried, and the preparation and transfers that they
 * need. Preparation is decided here, since it runs only in a job that has a use for it.
 */
export function chooseActive(drafts: readonly Draft[], ids: ReadonlyMap<Draft, string>): Set<Draft> {
  const active = new Set(drafts.filter((draft) => isTriable(draft) || (runs(draft) && !isPreparation(draft))));
  const preparation = drafts.filter(isPreparation);
  const jobs = new Set<object>();
  for (const draft of active) {
    const { after, config, visit } = draft;
    const named = config?.after?.flatMap((id) => preparation.find((other) => ids.get(other) === id) ?? []) ?? [];
    const failing = jobs.has(visit.job)
      ? []
      : preparation.filter((other) => other.visit.job === visit.job && canFail(other));
    jobs.add(visit.job);
    for (const other of [...after, ...named, ...failing]) active.add(other);
  }
  for (const draft of preparation) {
    const { verdict, piece } = draft;
    if (active.has(draft) && !runs(draft))
      draft.verdict = { decision: 'run', kind: 'setup', reason: 'it prepares its job', unchecked: false };
    if (!active.has(draft) && runs(draft)) {
      const unchecked = piece.accessory !== 'install';
      const reason = `${verdict.reason}, and no check of its job runs here`;
      draft.verdict = { decision: 'skip', kind: 'setup', reason, unchecked, approvable: unchecked };
    }
  }
  return active;
}
