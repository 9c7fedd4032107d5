import { CONFIG_FILES } from '../config/load.ts';
import { parseYamlFile } from '../config/yaml-file.ts';
import { dependenciesFirst } from '../system/order.ts';
import { Problem } from '../system/problem.ts';
import { mapValues } from '../workflow/value.ts';
import { type Draft, runs } from './draft.ts';
import type { Drafts } from './drafts.ts';
import { outputSource } from './late-values.ts';
import { nameLateOutputs } from './placeholders.ts';
import { type Group, speakerOf } from './repeats.ts';
import type { Step } from './step.ts';

/** Glue runs when a running step needs its files or its values. */
function wakeGlue(drafts: readonly Draft[]): void {
  for (const draft of drafts.toReversed()) {
    if (!runs(draft)) continue;
    for (const glue of draft.after.filter((other) => !runs(other))) {
      glue.verdict = { decision: 'run', kind: 'build', reason: 'a later step needs what it makes', unchecked: false };
    }
  }
}

/** One Step for each group, each after those that it needs. */
export function assembleSteps(drafts: Drafts, ids: ReadonlyMap<Group, string>, groups: readonly Group[]): Step[] {
  wakeGlue(drafts.all);
  const idOfDraft = new Map(groups.flatMap((group) => group.map((draft) => [draft, ids.get(group) ?? ''] as const)));
  const idOfScript = (number: number): string => {
    const pieces = drafts.draftsOfScript(number);
    return idOfDraft.get((outputSource(pieces) ?? pieces[0]) as Draft) ?? 'skipped';
  };
  const named = (text: string): string => nameLateOutputs(text, idOfScript);
  const steps = new Map(groups.map((group) => [ids.get(group) ?? '', stepOf(group, ids.get(group) ?? '', named)]));
  const link = (step: Step, needed: readonly (string | undefined)[]): string[] =>
    [...new Set(needed)].filter((id): id is string => id !== step.id && steps.get(id ?? '')?.decision === 'run');

  const running = groups
    .filter((group) => group.some(runs))
    .map((group) => ({ group, step: steps.get(ids.get(group) ?? '') as Step }));
  for (const { group, step } of running) {
    const speaker = speakerOf(group);
    step.imports = link(
      step,
      speaker.imports.map((draft) => idOfDraft.get(draft)),
    );
    step.after = link(step, [...speaker.after.map((draft) => idOfDraft.get(draft)), ...(speaker.config?.after ?? [])]);
  }
  const order = (): Step[] =>
    dependenciesFirst(
      [...steps.values()],
      (step) => step.after.map((id) => steps.get(id) as Step),
      (cycle) =>
        cycleProblem(
          cycle.map(({ id }) => id),
          drafts.files.read,
        ),
    );
  order();
  // A repeat in another job may follow more steps. Two jobs can disagree on an order, and then the first one wins.
  for (const { group, step } of running) {
    const more = link(
      step,
      group.filter(runs).flatMap(({ after }) => after.map((draft) => idOfDraft.get(draft))),
    );
    step.after.push(...more.filter((id) => !step.after.includes(id) && !reaches(id, step.id, steps)));
  }
  return order();
}

function reaches(from: string, to: string, steps: ReadonlyMap<string, Step>): boolean {
  const seen = new Set([from]);
  for (const id of seen) for (const next of steps.get(id)?.after ?? []) seen.add(next);
  return seen.has(to);
}

function stepOf(group: Group, id: string, named: (text: string) => string): Step {
  const { visit, piece, verdict, tasks, config } = speakerOf(group);
  const running = group.filter(runs);
  const limits = group.map((draft) => draft.visit.ci.timeoutMinutes ?? Number.POSITIVE_INFINITY);
  const timeoutMinutes = Math.max(...limits);
  const { file, line, column } =
    (piece.lineOffset > 0 && visit.ci.type === 'run' && visit.ci.placeOfLine?.(piece.lineOffset)) || visit.ci.place;
  return {
    id,
    name: visit.ci.name && named(visit.ci.name),
    workflow: visit.job.workflow,
    job: visit.job.id,
    file,
    line,
    column,
    command: named(piece.command),
    cwd: visit.input?.cwd ?? '.',
    kind: verdict.kind,
    decision: verdict.decision,
    reason: named(verdict.reason),
    unchecked: verdict.decision === 'skip' && verdict.unchecked,
    approvable: verdict.approvable || undefined,
    after: [],
    imports: [],
    tasks:
      running.length > 0
        ? tasks.map((task) => ({ ...task, script: named(task.script), env: mapValues(task.env, named) }))
        : [],
    timeoutMinutes: Number.isFinite(timeoutMinutes) ? timeoutMinutes : undefined,
    continueOnError: (running.length > 0 ? running : group).every((draft) => draft.visit.ci.continueOnError),
    assertsCleanTree: running.some((draft) => draft.assertsCleanTree),
    inputs: config?.inputs,
  };
}

/** Only the config's `after` can close a cycle. */
function cycleProblem(cycle: readonly string[], read: (path: string) => string | undefined): Problem {
  const message = `these steps wait for each other in a cycle: ${cycle.join(' → ')}`;
  const next = 'Remove one of them from `after`.';
  const file = CONFIG_FILES.find((name) => read(name) !== undefined);
  if (!file) return new Problem(message, { next });
  const yaml = parseYamlFile(file, read(file) ?? '');
  const { steps } = (yaml.data ?? {}) as { steps?: Record<string, { after?: string[] }> };
  const id = cycle.find((name, index) => steps?.[name]?.after?.includes(cycle[index + 1] ?? '')) ?? '';
  return yaml.problem(['steps', id, 'after'], message, next);
}
