import { posix } from 'node:path';
import { foldersUpFrom } from '../../system/paths.ts';
import { shellJoin } from '../../system/quote.ts';
import type { Task } from '../../tools/task.ts';
import { checkArguments } from '../../tools/usage.ts';
import type { Setting } from './judge-command.ts';
import { type Draft, openTasks } from './open-tasks.ts';
import { factsOf, Reader, type Reading } from './reading.ts';
import type { RepositoryView, ScriptInput } from './types.ts';
import { gravest, type Role } from './verdict.ts';

export interface JudgedTask {
  task: Task;
  role: Role;
  /** It was a formatter, and is now its check form. */
  converted: boolean;
  /** Among other things, it asks Git for uncommitted changes. */
  looksAtChanges: boolean;
}

/** Arguments that keep a check from writing what CI throws away: a binary, or the fixes that its config asks for. */
function quietArguments({ call, cwd }: Draft, view: RepositoryView): string[] | undefined {
  const [verb = '', ...rest] = call?.args ?? [];
  if (call?.tool === 'ruff' && verb === 'check' && !rest.includes('--no-fix')) {
    const configs = foldersUpFrom(cwd).flatMap((dir) =>
      ['pyproject.toml', 'ruff.toml', '.ruff.toml'].map((name) => posix.join(dir, name)),
    );
    return configs.some((path) => /^fix\s*=\s*true/m.test(view.tree.read(path) ?? ''))
      ? [verb, '--no-fix', ...rest]
      : undefined;
  }
  if (call?.tool !== 'go' || verb !== 'build' || rest.some((word) => /^-o|\.\.\.$/.test(word))) return undefined;
  const module = /^module\s+(\S+)/m.exec(view.tree.read(posix.join(cwd, 'go.mod')) ?? '')?.[1] ?? cwd;
  const built = rest.findLast((word) => /^\.\/.|\.go$/.test(word)) ?? module.replace(/\/v\d+$/, '');
  return view.isIgnored(posix.join(cwd, posix.basename(built, '.go'))) ? undefined : [verb, '-o', '/dev/null', ...rest];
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
    const draft = checking ?? withArguments(opened, quietArguments(opened, setting.view)) ?? opened;
    const { trail: _, ...task } = draft;
    return {
      task: { ...task, ...factsOf(read(draft)) },
      role: roleOf(draft),
      looksAtChanges: read(draft).verdicts.some(({ role }) => role === 'clean-tree'),
      converted: checking !== undefined,
    };
  });
}
