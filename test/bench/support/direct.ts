// The yardstick for the room: the tasks that `verify --force` runs, started in plain copies of the repository.
import { rmSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { TOOL_CACHES } from '../../../src/ecosystems/install.ts';
import type { Registry } from '../../../src/registry/step.ts';
import { callerOf } from '../../../src/runner/environment.ts';
import { startTask } from '../../../src/runner/start-task.ts';
import type { Task } from '../../../src/tools/task.ts';
import { openProject } from '../../../src/verify/project.ts';
import { PROJECT, type Workspace } from './workspace.ts';

/** As many as there are rooms. */
const AT_ONCE = Math.min(availableParallelism(), 6);

interface Work {
  step: string;
  task: Task;
  after: Work[];
  copy: () => Workspace;
}

/** Reads the steps with the workspace's HOME and PATH, as its own `verify` does. */
export async function projectOf(workspace: Workspace) {
  const own = process.env;
  process.env = { ...workspace.env };
  try {
    const project = await openProject(workspace.dir);
    return { ...project, caller: callerOf(workspace.dir, workspace.dir, project.config) };
  } finally {
    process.env = own;
  }
}

/** A task that follows the same writes in several jobs runs once, as in `verify`. A job that writes has its own copy. */
function workOf({ steps, jobs }: Registry, newCopy: () => () => Workspace) {
  const timed = new Map<string, Work>();
  /** Writes that another job has made, which a copy gets before the clock starts. */
  const inherited: Work[] = [];
  const shared = newCopy();
  for (const job of jobs) {
    const own = job.actions.flatMap(
      (action) => steps.find(({ id }) => action.type === 'run' && id === action.step) ?? [],
    );
    const tasks = own.flatMap(({ id, decision, tasks }) =>
      decision === 'run' ? tasks.map((task) => ({ id, task })) : [],
    );
    const copy = tasks.some(({ task }) => task.writes) ? newCopy() : shared;
    const [writers, repeated]: Work[][] = [[], []];
    let previous: Work | undefined;
    for (const { id, task } of tasks) {
      const key = JSON.stringify([...writers.map((writer) => writer.task), task]);
      const after = previous?.step === id ? [...writers, previous] : [...writers];
      const work = { step: id, task, after, copy };
      if (!timed.has(key)) {
        timed.set(key, work);
        inherited.push(...repeated.splice(0));
      } else if (task.writes) repeated.push(work);
      previous = timed.get(key) as Work;
      if (task.writes) writers.push(previous);
    }
  }
  return { timed: [...timed.values()], inherited };
}

/** `stepMs` lets the longest steps start first. Artifacts and exported variables are not handed on. */
export async function directRun(workspace: Workspace, makeCopy: () => Workspace, stepMs: Record<string, number>) {
  const { registry, caller } = await projectOf(workspace);
  const { timed, inherited } = workOf(registry, () => {
    let made: Workspace | undefined;
    return () => (made ??= makeCopy());
  });
  const copies = new Set(timed.map(({ copy }) => copy()));

  async function start({ task, copy }: Work) {
    const { dir, base, env } = copy();
    const workplace = {
      folder: dir,
      temporary: base,
      self: PROJECT,
      variables: { HOME: String(env.HOME), TMPDIR: String(env.TMPDIR) },
      disk: (path: string) => path,
      command: (argv: readonly string[], cwd: string) => ({ argv, cwd }),
    };
    let output = '';
    // With the preload too, so that what it costs inside the tasks is on both sides.
    const { ending } = await startTask(task, workplace, caller, {
      observe: true,
      onOutput: (chunk) => (output += chunk),
    });
    if (!('code' in ending) || ending.code !== 0) throw new Error(`${task.script} failed:\n${output.slice(-3000)}`);
  }

  return {
    tasks: timed.length,
    /** Like a room, a copy starts with no output and no tool's cache. */
    async before() {
      for (const copy of copies) {
        copy.git('reset', '-q', '--hard');
        copy.git('clean', '-qfdx', '-e', 'node_modules');
        const caches = TOOL_CACHES.map((name) => copy.path(`node_modules/${name}`));
        for (const path of [...caches, join(copy.base, 'run')]) rmSync(path, { recursive: true, force: true });
      }
      for (const work of inherited) await start(work);
    },
    async run() {
      const waiting = new Set(timed.toSorted((a, b) => (stepMs[b.step] ?? 0) - (stepMs[a.step] ?? 0)));
      const running = new Map<Work, Promise<unknown>>();
      const isReady = ({ after }: Work) => after.every((work) => !waiting.has(work) && !running.has(work));
      try {
        while (waiting.size + running.size > 0) {
          for (const work of [...waiting].filter(isReady).slice(0, AT_ONCE - running.size)) {
            waiting.delete(work);
            running.set(
              work,
              start(work).then(() => running.delete(work)),
            );
          }
          await Promise.race(running.values());
        }
      } finally {
        await Promise.allSettled(running.values());
      }
    },
  };
}
