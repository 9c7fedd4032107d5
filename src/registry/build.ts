import type { Config } from '../config/load.ts';
import type { Filter } from '../workflow/filter.ts';
import type { Machine } from '../workflow/platform.ts';
import { walkWorkflows } from '../workflow/walk.ts';
import { assembleSteps } from './assemble.ts';
import { INSTRUCTIONS_ID, instructionsStep } from './built-in.ts';
import type { Facts } from './cache/facts.ts';
import type { Unfiltered } from './cache/store.ts';
import type { Visit } from './draft.ts';
import { Drafts } from './drafts.ts';
import { assignIds } from './ids.ts';
import { buildsOfInstall } from './install-builds.ts';
import { judgeScript } from './judge/judge-script.ts';
import type { Piece } from './judge/types.ts';
import { type Group, groupRepeats } from './repeats.ts';
import { JobReader, type Judge } from './visit-job.ts';

/** Reads the workflows, judges their steps, and applies the config. */
export function buildRegistry(facts: Facts, config: Config, machine: Machine): Unfiltered {
  const judge = judgeOnce(facts);
  const visits: Visit[] = [];
  const workflows = walkWorkflows(facts.workflowFiles(), {
    machine,
    read: facts.tree.read,
    pullRequest: facts.pullRequest,
    visitJob: (job) => new JobReader(job, facts, judge, visits),
  });
  const drafts = new Drafts(visits, facts, judge, machine, config.env?.pass ?? []);
  drafts.settle();

  // Ids come before the config, which names them and so must not change them.
  const builtIn = config.instructions?.check ? [instructionsStep(config)] : [];
  const groups = groupRepeats(drafts.all);
  const ids = assignIds(groups, builtIn.length > 0 ? [INSTRUCTIONS_ID] : []);
  const settings = new Map(Object.entries(config.steps ?? {}));
  for (const [group, id] of ids) for (const draft of group) draft.config = settings.get(id);
  if (settings.size > 0) drafts.settle();

  const steps = assembleSteps(drafts, ids, groups);
  const added = builtIn.filter(
    ({ command }) => !steps.some((step) => step.tasks.some(({ script }) => script === command)),
  );
  const all = [...steps, ...added];
  const running = all.filter(({ decision }) => decision === 'run');
  const jobs = [...new Set(running.map(({ workflow, job }) => `${workflow} ${job}`))].map((id) => ({
    id,
    actions: running
      .filter(({ workflow, job }) => `${workflow} ${job}` === id)
      .map((step) => ({ type: 'run' as const, step: step.id })),
  }));
  return { steps: all, jobs, workflows, ...gatesOf(ids) };
}

/** Matrices and composite actions repeat the same scripts. */
function judgeOnce(facts: Facts): Judge {
  const judged = new Map<string, Piece[]>();
  return (input) => {
    const key = JSON.stringify(input);
    const withBuilds = (piece: Piece): Piece[] => [
      piece,
      ...buildsOfInstall(piece, input, facts.tree, (inner) => judgeScript(inner, facts)),
    ];
    const pieces = judged.get(key) ?? judgeScript(input, facts).flatMap(withBuilds);
    judged.set(key, pieces);
    return pieces;
  };
}

function gatesOf(ids: ReadonlyMap<Group, string>): Pick<Unfiltered, 'filters' | 'gates'> {
  const filters: Filter[] = [];
  const gates: [string, number[]][] = [];
  for (const [group, id] of ids) {
    const own = [...new Set(group.map(({ visit }) => visit.job.paths))];
    if (!own.every((filter) => filter !== undefined)) continue;
    filters.push(...own.filter((filter) => !filters.includes(filter)));
    gates.push([id, own.map((filter) => filters.indexOf(filter))]);
  }
  return { filters, gates: Object.fromEntries(gates) };
}
