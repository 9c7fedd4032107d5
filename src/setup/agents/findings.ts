// The agents' part of `doctor`.
import { dirname, join } from 'node:path';
import { sharedGitFolder } from '../../agents/clients/worktree.ts';
import { isDisabled } from '../../agents/core.ts';
import { CLIENTS, type ClientName } from '../../agents/events.ts';
import { lastSeen } from '../../agents/seen.ts';
import { todoToolHint } from '../../agents/todos/tool-hints.ts';
import { isTrusted } from '../../config/trust.ts';
import { fieldsOf } from '../../system/fields.ts';
import { readTextFile } from '../../system/files.ts';
import { describeError } from '../../system/problem.ts';
import type { Repo } from '../../system/repo.ts';
import { shortList } from '../../system/text.ts';
import { type Finding, launcherEdit, readForEdit } from '../edit.ts';
import { trustRequests } from './approvals.ts';
import { LAUNCHER, LAUNCHER_NAME, WIRINGS } from './clients.ts';
import { hasOurHooks, readSettings } from './settings-file.ts';
import { usedAgents, wireClient, wiredAgents } from './wire.ts';

const INIT = 'agentguard init';
const EVENTS = ['turn-start', 'before-tool', 'turn-end'] as const;

export async function agentFindings(repo: Repo): Promise<Finding[]> {
  const wired = wiredAgents(repo);
  const unwired = usedAgents(repo).filter((client) => !wired.includes(client));
  const findings = CLIENTS.flatMap((client): Finding[] => {
    if (wired.includes(client)) return clientFindings(repo, client);
    const message = `${nameOf(client)}: the repository has files for it, but no hooks are wired`;
    return unwired.includes(client) ? [{ level: 'warning', message, mend: `${INIT} --agents ${client}` }] : [];
  });
  if (wired.length > 0) findings.push(...launcherFindings(repo));
  if (wired.length > 0 && isDisabled()) {
    findings.push({ level: 'warning', message: "DISABLE_AGENT_GUARD turns the agents' hooks off", mend: 'Unset it.' });
  }
  return [...findings, ...(await approvalFindings(repo))];
}

const nameOf = (client: ClientName): string => WIRINGS[client].title;

function launcherFindings(repo: Repo): Finding[] {
  const text = readForEdit(repo, LAUNCHER);
  if (text === undefined)
    return [{ level: 'fault', message: `${LAUNCHER} is missing, so no agent's hook runs`, mend: INIT }];
  const isCurrent = text === launcherEdit(LAUNCHER_NAME, '').text;
  return isCurrent ? [] : [{ level: 'warning', message: `${LAUNCHER} is out of date`, mend: INIT }];
}

function clientFindings(repo: Repo, client: ClientName): Finding[] {
  const { path } = WIRINGS[client];
  const hint = todoToolHint(client);
  try {
    const findings = [
      wireClient(repo, client) && {
        level: 'fault',
        message: `the hooks in ${path} are incomplete or out of date`,
        mend: INIT,
      },
      switchedOff(repo, client),
      client === 'codex' ? codexWorktree(repo) : undefined,
      ranFinding(repo, client),
      hint ? { level: 'ok', message: `its todos are followed ${hint}` } : undefined,
    ] satisfies (Finding | undefined)[];
    return findings.flatMap((found) => (found ? { ...found, message: `${nameOf(client)}: ${found.message}` } : []));
  } catch (error) {
    return [{ level: 'fault', message: `${nameOf(client)}: ${describeError(error)}` }];
  }
}

function ranFinding(repo: Repo, client: ClientName): Finding {
  const times = EVENTS.flatMap((event) => lastSeen(repo, client, event)?.getTime() ?? []);
  if (times.length === 0) {
    return { level: 'warning', message: 'wired, but no hook has ever run here', mend: WIRINGS[client].trustStep };
  }
  const when = `${new Date(Math.max(...times)).toISOString().slice(0, 16).replace('T', ' ')} UTC`;
  const unseen = EVENTS.filter((event) => !lastSeen(repo, client, event));
  return {
    level: 'ok',
    message: `a hook last ran on ${when}${unseen.length > 0 ? `; not yet ${unseen.join(' or ')}` : ''}`,
  };
}

function switchedOff(repo: Repo, client: ClientName): Finding | undefined {
  const { path } = WIRINGS[client];
  if ('loader' in WIRINGS[client]) return undefined;
  const file = [path, ...(client === 'claude' ? ['.claude/settings.local.json'] : [])].find((candidate) => {
    const settings = readSettings(candidate, readForEdit(repo, candidate));
    return settings.disableAllHooks === true || fieldsOf(settings.hooksConfig).enabled === false;
  });
  return file ? { level: 'fault', message: `${file} turns all hooks off`, mend: 'Remove that setting.' } : undefined;
}

function codexWorktree(repo: Repo): Finding | undefined {
  const shared = sharedGitFolder(repo);
  if (!shared?.endsWith('/.git') || hasOurHooks(readTextFile(join(dirname(shared), WIRINGS.codex.path))))
    return undefined;
  return {
    level: 'warning',
    message: "in a linked worktree it runs the main checkout's hooks, which lack agentguard",
    mend: `Run \`${INIT} --agents codex\` in ${dirname(shared)}.`,
  };
}

async function approvalFindings(repo: Repo): Promise<Finding[]> {
  try {
    const waiting = (await trustRequests(repo)).filter((request) => !isTrusted(repo, request)).map(({ id }) => id);
    const message = `not approved, so not run: ${shortList(waiting)}`;
    return waiting.length > 0 ? [{ level: 'warning', message, mend: 'agentguard trust' }] : [];
  } catch (error) {
    return [{ level: 'warning', message: `could not tell what needs approval: ${describeError(error)}` }];
  }
}
