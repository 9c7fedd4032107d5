// A command that a user can paste to see a step fail as it did here: same folder, variables and tools.
import { writeFileSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import type { Step } from '../registry/step.ts';
import { NO_INSTALLS } from '../runner/environment.ts';
import { type Exports, FILE_VARIABLES, fillInScript, fillInValue } from '../runner/exports.ts';
import { shellPath, taskPath, userPath } from '../runner/search-path.ts';
import { attempt } from '../system/attempt.ts';
import { shellJoin, shellQuote } from '../system/quote.ts';
import { type Repo, STATE_FOLDER } from '../system/repo.ts';
import { withStatePath } from '../system/state.ts';
import { findProgram } from '../system/which.ts';
import type { Task } from '../tools/task.ts';
import { RUNNER_TEMP } from '../workflow/event.ts';

/** What fits on an 80-column line after the label. */
const MAX_INLINE_CHARACTERS = 71;
/** One call, with nothing for the user's shell to expand or to act on. */
const ONE_CALL = /^[\w./][\w@%+:,./-]*(?: (?:[\w@%+=:,./ -]|'[^'\p{C}]*'|"[^"$`\\!\p{C}]*")*)?$/u;
/** What a package manager sets again by itself. */
const FROM_MANAGER = /^npm_(?:lifecycle_|package_|config_user_agent$)/;

type Imported = ReadonlyMap<string, Exports>;

/** From the root. What is too long or too much for one line goes into a script beside the step's log. */
export function rerunCommand(repo: Repo, step: Step, imported: Imported): string {
  const line = imported.size === 0 ? oneLine(repo.root, step) : undefined;
  if (line && line.length <= MAX_INLINE_CHARACTERS) return line;
  const name = `logs/${step.id}.rerun`;
  const saved = attempt(() =>
    withStatePath(repo, name, (path) => {
      writeFileSync(path, script(repo.root, step, imported), { mode: 0o600 });
      return `sh ${shellQuote(`${STATE_FOLDER}/${name}`)}`;
    }),
  );
  return saved ?? line ?? inFolder(step.cwd, step.command.trim());
}

/** In a subshell, so that the user stays where they are. */
function inFolder(folder: string, command: string): string {
  return folder === '.' ? command : `(cd ${shellQuote(folder)} && ${command})`;
}

function oneLine(root: string, { command, cwd, tasks: [task] }: Step): string | undefined {
  const call = command.trim();
  if (!task || !ONE_CALL.test(call) || !/(?:^|\/)(?:ba)?sh$/.test(task.shell[0] ?? '')) return undefined;
  const variables = Object.entries({ CI: 'true', ...task.env }).filter(([name]) => !FROM_MANAGER.test(name));
  if (variables.some(([name, value]) => !isName(name) || /\p{C}/u.test(value) || value.includes(RUNNER_TEMP)))
    return undefined;
  // Under `CI=true`, pnpm would reinstall without asking.
  if (/\bpnpm\b/.test(call)) variables.push(['pnpm_config_verify_deps_before_run', 'false']);
  const words = variables.map(([name, value]) => `${name}=${shellQuote(value)}`);

  const [program = ''] = call.split(' ');
  const found = findProgram(program, taskPath(task, root, userPath(root)));
  if (found && found !== findProgram(program, shellPath(root))) {
    const folder = relative(join(root, cwd), join(found, '..'));
    if (shellQuote(folder) !== folder) return undefined;
    words.push(`PATH="$PWD/${folder}:$PATH"`);
  }
  return inFolder(cwd, [...words, call].join(' '));
}

function script(root: string, step: Step, imported: Imported): string {
  return [
    '#!/bin/sh',
    'set -e',
    `cd ${shellQuote(root)}`,
    'RUNNER_TEMP=$(mktemp -d)',
    `trap 'rm -rf "$RUNNER_TEMP"' EXIT`,
    `export RUNNER_TEMP GITHUB_WORKSPACE="$PWD" ${FILE_VARIABLES.map((name) => `${name}=/dev/null`).join(' ')}`,
    `export ${shellJoin(assignments({ CI: 'true', ...NO_INSTALLS }))}`,
    ...step.tasks.flatMap((task) => ['', ...taskLines(root, task, imported)]),
    '',
  ].join('\n');
}

function taskLines(root: string, task: Task, imported: Imported): string[] {
  const exported = [...imported.values()];
  const own = taskPath(task, root, userPath(root));
  const path = [...exported.toReversed().flatMap((exports) => exports.path), ...own];
  const env = [...exported.map((exports) => exports.env), task.env, { PATH: path.join(':') }].flatMap(assignments);
  const word = (text: string): string =>
    fillInValue(text, imported).split(RUNNER_TEMP).map(shellQuote).join('"$RUNNER_TEMP"');
  const shell = task.shell.map((part) => part.split('{0}').map(shellQuote).join('"$RUNNER_TEMP/script"'));
  return [
    `printf '%s\\n' ${shellQuote(fillInScript(task.script, imported))} > "$RUNNER_TEMP/script"`,
    `(cd ${shellQuote(resolve(root, task.cwd))} && env ${[...env.map(word), ...shell].join(' ')} < /dev/null)`,
  ];
}

function assignments(variables: Readonly<Record<string, string>>): string[] {
  return Object.entries(variables).map(([name, value]) => `${name}=${value}`);
}

function isName(name: string): boolean {
  return /^[A-Za-z_]\w*$/.test(name);
}
