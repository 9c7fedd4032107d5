import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, delimiter, join, resolve } from 'node:path';
import { moveRoot } from '../system/move-root.ts';
import { nodeProgram } from '../system/node-program.ts';
import { packageRoot } from '../system/package.ts';
import { Problem } from '../system/problem.ts';
import { shellJoin } from '../system/quote.ts';
import { findProgram } from '../system/which.ts';
import type { Task } from '../tools/task.ts';
import { RUNNER_TEMP } from '../workflow/event.ts';
import { type Inherited, NO_INSTALLS } from './environment.ts';
import { createExportFiles, type Exports, fillInScript, fillInValue, readExports } from './exports.ts';
import { observeScript } from './observe/session.ts';
import type { Sighting } from './observe/sighting.ts';
import { type Ending, runInGroup } from './process-group.ts';
import { taskPath } from './search-path.ts';

export const DEFAULT_TIMEOUT_MINUTES = 30;

/** What the tasks of one run share. */
export interface Workplace {
  /** The absolute folder that stands for the repository's root: the working tree or a scratch checkout. */
  folder: string;
  /** The working tree, whose path a task may hold where the workflow says `github.workspace`. */
  root: string;
  inherited: Inherited;
  userPath: readonly string[];
  /** Made by `createTemporaryFolder`. */
  temporary: string;
}

export interface TaskOptions {
  timeoutMs?: number;
  signal?: AbortSignal;
  /** What earlier steps exported, by their ids, in CI's order. */
  imported?: ReadonlyMap<string, Exports>;
  /** Note what it reads and writes. */
  observe?: boolean;
  onOutput(chunk: Buffer): void;
}

export interface TaskOutcome {
  ending: Ending;
  exports: Exports;
  /** Of an observed task. Read on first use, which must come before the workplace's temporary folder goes. */
  sighting?(): Sighting;
}

/** Outside the repository, with `$RUNNER_TEMP` and a launcher by which steps reach this very install. */
export function createTemporaryFolder(): { path: string; remove(): void } {
  const path = mkdtempSync(join(tmpdir(), 'agentguard-run-'));
  for (const name of ['bin', 'temp']) mkdirSync(join(path, name));
  const launcher = `#!/bin/sh\nexec ${shellJoin([nodeProgram(), join(packageRoot, 'dist/cli.cjs')])} "$@"\n`;
  writeFileSync(join(path, 'bin/agentguard'), launcher, { mode: 0o755 });
  return { path, remove: () => rmSync(path, { recursive: true, force: true, maxRetries: 2 }) };
}

/** Runs one task to its end. Throws a Problem when it cannot start, such as for a missing tool. */
export async function startTask(planned: Task, given: Workplace, options: TaskOptions): Promise<TaskOutcome> {
  const { task, workplace } = placed(planned, given);
  const imported = options.imported ?? new Map<string, Exports>();
  const cwd = resolve(workplace.folder, task.cwd);
  if (!existsSync(cwd)) throw new Problem(`its folder ${task.cwd} does not exist`);
  const path = [
    ...[...imported.values()].reverse().flatMap((exports) => exports.path),
    join(workplace.temporary, 'bin'),
    ...taskPath(task, workplace.folder, workplace.userPath),
  ];
  const missing = [...task.shell.slice(0, 1), ...task.requires].find(
    (program) => !program.includes('/') && !findProgram(program, path),
  );
  if (missing) throw new Problem(`${missing} is not installed`, { next: howToInstall(workplace.root) });

  const own = mkdtempSync(join(workplace.temporary, 'task-'));
  const scriptFile = join(own, `script${SCRIPT_EXTENSIONS[basename(task.shell[0] ?? '')] ?? ''}`);
  const script = fillInScript(task.script, imported);
  writeFileSync(scriptFile, script);
  const env = {
    ...variablesFor(task, workplace, imported),
    ...createExportFiles(own),
    PATH: path.join(delimiter),
    PWD: cwd,
  };
  const argv = task.shell.map((word) => word.replaceAll('{0}', () => scriptFile));
  const timeoutMs = options.timeoutMs ?? DEFAULT_TIMEOUT_MINUTES * 60_000;
  const observer = options.observe ? observeScript(task.shell, script, { cwd, env }, own) : undefined;
  const ending = await runInGroup(argv, {
    cwd,
    env: observer?.env ?? env,
    timeoutMs,
    signal: options.signal,
    onOutput: options.onOutput,
  });
  return { ending, exports: readExports(own), sighting: observer?.sighting };
}

function howToInstall(root: string): string {
  const lacksPackages = existsSync(join(root, 'package.json')) && !existsSync(join(root, 'node_modules'));
  return lacksPackages ? 'There is no node_modules: install the dependencies.' : 'Install it, or put it on PATH.';
}

/** Points the paths in a task and its environment at this run's folders. */
function placed(task: Task, workplace: Workplace): { task: Task; workplace: Workplace } {
  const { root, folder, inherited, userPath, temporary } = workplace;
  const move = (text: string): string => moveRoot(text, root, folder);
  const fill = (text: string): string => move(text).replaceAll(RUNNER_TEMP, () => join(temporary, 'temp'));
  const each = (values: Record<string, string>, change: (text: string) => string): Record<string, string> =>
    Object.fromEntries(Object.entries(values).map(([name, value]) => [name, change(value)]));
  return {
    task: { ...task, script: move(task.script), path: task.path.map(fill), env: each(task.env, fill) },
    workplace: {
      ...workplace,
      userPath: userPath.map(move),
      inherited: { ...inherited, base: each(inherited.base, move), passed: each(inherited.passed, move) },
    },
  };
}

const SCRIPT_EXTENSIONS: Record<string, string> = { pwsh: '.ps1', powershell: '.ps1' };

function variablesFor(
  task: Task,
  workplace: Workplace,
  imported: ReadonlyMap<string, Exports>,
): Record<string, string> {
  const fromWorkflow = Object.entries(task.env).map(([name, value]) => [name, fillInValue(value, imported)]);
  const variables: Record<string, string> = {
    ...workplace.inherited.base,
    ...Object.fromEntries([...imported.values()].flatMap((exports) => Object.entries(exports.env))),
    ...Object.fromEntries(fromWorkflow),
    ...NO_INSTALLS,
    ...workplace.inherited.passed,
    GITHUB_WORKSPACE: workplace.folder,
    RUNNER_TEMP: join(workplace.temporary, 'temp'),
    AGENTGUARD_WORKSPACE: workplace.folder,
  };
  const { root, folder } = workplace;
  if (root === folder || !['pyproject.toml', 'setup.py'].some((name) => existsSync(join(folder, name))))
    return variables;
  // An editable install would import the working tree instead of the checkout.
  return { ...variables, PYTHONPATH: [variables.PYTHONPATH ?? [], join(folder, 'src'), folder].flat().join(delimiter) };
}
