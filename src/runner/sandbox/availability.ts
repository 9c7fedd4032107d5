// Whether this run has a sandbox. That it has none is remembered, so that what is owed can be told without a self-test.
import { readlinkSync } from 'node:fs';
import type { Config } from '../../config/load.ts';
import { attempt } from '../../system/attempt.ts';
import { readTextFile } from '../../system/files.ts';
import type { Repo } from '../../system/repo.ts';
import { type StateFile, stateFile } from '../../system/state.ts';
import type { Confiner, NoSandbox } from './sandbox.ts';

const REMEMBERED_MS = 600_000;

const lastFailure = (repo: Repo): StateFile<{ at: number; limits: string }> => stateFile(repo, 'cache/no-sandbox', 1);

/** Differs between an agent's own sandbox and the user's terminal. */
function limitsOfThisProcess(): string {
  const status = attempt(() => readTextFile('/proc/self/status'))?.match(/^(Seccomp|NoNewPrivs).*/gm);
  return `${attempt(() => readlinkSync('/proc/self/ns/user'))} ${status} ${process.env.CODEX_SANDBOX}`;
}

export function turnedOff(config: Config): NoSandbox | undefined {
  if (/^(off|0|false|no)$/i.test(process.env.AGENTGUARD_SANDBOX ?? ''))
    return { reason: 'AGENTGUARD_SANDBOX turns it off', mend: 'Unset AGENTGUARD_SANDBOX.' };
  if (config.sandbox === false)
    return { reason: 'the config turns it off', mend: 'Remove `sandbox: false` from the config.' };
  return undefined;
}

/** A question goes by the last run, wherever that was. A caller that `isAboutToRun` may have more luck. */
export function mayHaveSandbox(repo: Repo, config: Config, isAboutToRun: boolean): boolean {
  if (turnedOff(config)) return false;
  const failure = lastFailure(repo).read();
  if (!failure) return true;
  return isAboutToRun && (failure.limits !== limitsOfThisProcess() || Date.now() - failure.at > REMEMBERED_MS);
}

/** Runs the self-test in `area`. */
export async function sandboxFor(repo: Repo, config: Config, area: string): Promise<Confiner | NoSandbox> {
  const off = turnedOff(config);
  const found = off ?? (await (await import('./find.ts')).findSandbox(area));
  if ('reason' in found) lastFailure(repo).tryWrite({ at: off ? 0 : Date.now(), limits: limitsOfThisProcess() });
  else lastFailure(repo).remove();
  return found;
}
