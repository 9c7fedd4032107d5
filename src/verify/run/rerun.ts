// A command that a user can paste to see a step fail as it did here.
import { join, relative } from 'node:path';
import type { Step } from '../../registry/step.ts';
import type { Caller } from '../../runner/environment.ts';
import { shellPath, taskPath } from '../../runner/search-path.ts';
import { ownCommand } from '../../system/own-command.ts';
import { shellQuote } from '../../system/quote.ts';
import { findProgram } from '../../system/which.ts';
import { RUNNER_TEMP } from '../../workflow/event.ts';

/** What fits on an 80-column line after the label. */
const MAX_INLINE_CHARACTERS = 71;
/** One call, with nothing for the user's shell to expand or to act on. */
const ONE_CALL = /^[\w./][\w@%+:,./-]*(?: (?:[\w@%+=:,./ -]|'[^'\p{C}]*'|"[^"$`\\!\p{C}]*")*)?$/u;
/** What a package manager sets again by itself. */
const FROM_MANAGER = /^npm_(?:lifecycle_|package_|config_user_agent$)/;

/** From the root. CI's own command where that needs no earlier step and writes nothing; else the step in its room. */
export function rerunCommand(caller: Caller, step: Step, isSelfContained: boolean): string {
  const isPlain = isSelfContained && caller.root === caller.installRoot && step.tasks.every(({ writes }) => !writes);
  const line = isPlain ? oneLine(caller, step) : undefined;
  return line && line.length <= MAX_INLINE_CHARACTERS
    ? line
    : `${ownCommand(caller.root)} verify --step ${shellQuote(step.id)}`;
}

/** In a subshell, so that the user stays where they are. */
function inFolder(folder: string, command: string): string {
  return folder === '.' ? command : `(cd ${shellQuote(folder)} && ${command})`;
}

function oneLine({ root, userPath }: Caller, { command, cwd, tasks: [task] }: Step): string | undefined {
  const call = command.trim();
  if (!task || !ONE_CALL.test(call) || !/(?:^|\/)(?:ba)?sh$/.test(task.shell[0] ?? '')) return undefined;
  const variables = Object.entries({ CI: 'true', ...task.env }).filter(([name]) => !FROM_MANAGER.test(name));
  if (variables.some(([name, value]) => !isName(name) || /\p{C}/u.test(value) || value.includes(RUNNER_TEMP)))
    return undefined;
  // Under `CI=true`, pnpm would reinstall without asking.
  if (/\bpnpm\b/.test(call)) variables.push(['pnpm_config_verify_deps_before_run', 'false']);
  const words = variables.map(([name, value]) => `${name}=${shellQuote(value)}`);

  const [program = ''] = call.split(' ');
  const found = findProgram(program, taskPath(task, root, userPath));
  if (found && found !== findProgram(program, shellPath(root))) {
    const folder = relative(join(root, cwd), join(found, '..'));
    if (shellQuote(folder) !== folder) return undefined;
    words.push(`PATH="$PWD/${folder}:$PATH"`);
  }
  return inFolder(cwd, [...words, call].join(' '));
}

function isName(name: string): boolean {
  return /^[A-Za-z_]\w*$/.test(name);
}
