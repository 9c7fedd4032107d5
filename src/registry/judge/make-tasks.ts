import { shellJoin } from '../../system/quote.ts';
import type { Task } from '../../tools/task.ts';
import { checkArguments } from '../../tools/usage.ts';
import type { Setting } from './judge-command.ts';
import { type Draft, openTasks } from './open-tasks.ts';
import { factsOf, Reader, type Reading } from './reading.ts';
import type { ScriptInput } from './types.ts';
import { gravest, type Role } from './verdict.ts';

export interface JudgedTask {
  task: Task;
  /** It was a formatter, and is now its check form. */
  converted: boolean;
}

function withArguments(draft: Draft, args: string[] | undefined): Draft | undefined {
  return (
    args &&
    draft.call && { ...draft, script: shellJoin([...draft.call.launcher, ...args]), call: { ...draft.call, args } }
  );
}

/** The tasks of some shell text. With `convert`, each that applies fixes becomes its check form, if it has one. */
export function makeTasks(script: string, input: ScriptInput, setting: Setting, convert: boolean): JudgedTask[] {
  const readings = new WeakMap<Draft, Reading>();
  const read = (draft: Draft): Reading => {
    const reading = readings.get(draft) ?? new Reader(draft, setting, draft.trail).read(draft.script);
    readings.set(draft, reading);
    return reading;
  };
  const roleOf = (draft: Draft): Role => gravest(read(draft).verdicts)?.role ?? 'glue';
  const whole: Draft = { script, shell: input.shell, cwd: input.cwd, env: input.env, path: [], trail: [] };
  const drafts = openTasks(whole, {
    view: setting.view,
    budget: 600,
    factsOf: (draft) => ({
      writes: read(draft).verdicts.some(({ writes }) => writes),
      needsManager:
        read(draft).verdicts.some(({ needsManager }) => needsManager) ||
        read(draft).reached.some(({ command }) => /^(wireit|npm-run-all2?|run-[sp])$/.test(command.argv[0] ?? '')),
    }),
  });
  return drafts.map((opened) => {
    const checking =
      convert && opened.call && roleOf(opened) === 'fix'
        ? withArguments(opened, checkArguments(opened.call))
        : undefined;
    const draft = checking ?? opened;
    const { trail: _, ...task } = draft;
    return {
      task: { ...task, ...factsOf(read(draft)) },
      converted: checking !== undefined,
    };
  });
}
