// Steps and trees as plain data, for the decisions that need no repository.
import { readLayout } from '../../../src/verify/scope/layout.ts';
import { selectSteps } from '../../../src/verify/scope/select-steps.ts';

export function treeOf(contents: Record<string, string | object>) {
  const text = (path: string) => (typeof contents[path] === 'object' ? JSON.stringify(contents[path]) : contents[path]);
  return { id: '', files: new Map(Object.keys(contents).map((path) => [path, '100644 0'])), read: text } as never;
}

export function taskOf(script: string, kind = 'lint', extra = {}) {
  const [tool, ...args] = script.split(' ');
  const call = tool === 'node' ? undefined : { tool, launcher: [tool], args };
  const tools = call ? [tool] : [];
  return {
    script,
    cwd: '.',
    kind,
    writes: kind === 'build',
    readsHistory: false,
    tools,
    programs: [tool],
    call,
    ...extra,
  } as never;
}

export function stepOf(id: string, script: string, kind: string, extra: { cwd?: string; [key: string]: unknown } = {}) {
  const tasks = [taskOf(script, kind, { cwd: extra.cwd ?? '.' })];
  return { id, command: script, cwd: '.', kind, workflow: 'ci.yml', after: [], imports: [], tasks, ...extra } as never;
}

/** The command of each step that runs, by id. */
export function commandsFor(contents, steps, files: string[], { config = {}, before = undefined } = {} as never) {
  const selection = selectSteps({
    steps,
    changeFor: () => ({ files, before: before && treeOf(before) }),
    layout: readLayout(treeOf(contents), config),
    rules: config.scopes ?? [],
  });
  return Object.fromEntries(selection.steps.map(({ id, command }) => [id, command]));
}

/** What one command becomes; `undefined` when it is left out. */
export function commandFor(contents, script: string, files: string[], kind = 'test') {
  return commandsFor(contents, [stepOf('step', script, kind)], files).step;
}
