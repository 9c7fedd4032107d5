import { posix } from 'node:path';
import { programOf } from '../../shell/command.ts';
import { commandsOf } from '../../shell/commands.ts';
import { nearestPackage } from '../../shell/workspaces.ts';
import { toolKey } from '../../tools/catalogue.ts';
import { appliesFixes, usageOf, writesOutput } from '../../tools/usage.ts';
import type { Piece, RepositoryView, ScriptInput } from './types.ts';

/** Decides, by allow-list, which parts of one `run:` script run here. Gives at least one piece. */
export function judgeScript(input: ScriptInput, view: RepositoryView): Piece[] {
  const command = input.script.trim();
  const exports = { env: {}, outputs: {}, path: [], late: false };
  const base = { command, lineOffset: 0, unchecked: false, glue: false, assertsCleanTree: false, exports, tasks: [] };
  if (/^(npm|pnpm|yarn|bun) (ci|i|install)\b[^\n&]*$/.test(command)) {
    return [{ ...base, label: 'install', kind: 'setup', decision: 'skip', reason: 'it installs packages' }];
  }
  const name = /^(?:npm|pnpm|yarn|bun) (?:run )?([\w:-]+)$/.exec(command)?.[1];
  const script = (name && nearestPackage(view.tree, input.cwd)?.scripts[name]) || command;
  const [first, ...rest] = commandsOf(script).commands;
  const tool = first && toolKey(programOf(first));
  const args = first?.argv.slice(1) ?? [];
  const usage = tool ? usageOf({ tool, args }) : undefined;
  const label = name ?? (first ? programOf(first) : 'step');
  const isOwn = first?.argv[0] === 'node' && /^(test|lint|check|build)/.test(name ?? '');
  const kind = usage && !appliesFixes(usage) ? usage.entry.kind : isOwn || input.approved ? 'check' : undefined;
  if (!kind || (rest.length > 0 && !input.approved)) {
    return [{ ...base, label, kind: 'unknown', decision: 'undecided', reason: `${label} is not a known check` }];
  }
  const programs = first ? [programOf(first)] : [];
  const task = {
    script,
    shell: input.shell,
    cwd: input.cwd,
    env: input.env,
    path: [posix.join(input.cwd, 'node_modules/.bin')],
    kind,
    writes: usage ? writesOutput(usage) : name === 'build',
    readsHistory: false,
    programs,
    requires: programs,
    tools: tool ? [tool] : [],
    call: tool ? { tool, launcher: [...(first?.wrappers.flat() ?? []), ...programs], args } : undefined,
  };
  return [{ ...base, label, kind, decision: 'run', reason: `${programs[0]} only reads`, tasks: [task] }];
}
