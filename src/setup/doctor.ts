import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { readTextFile } from '../system/files.ts';
import { tryGit } from '../system/git.ts';
import { packageRoot } from '../system/package.ts';
import { describeError, formatPlace, Problem } from '../system/problem.ts';
import type { Repo } from '../system/repo.ts';
import { count, firstLine, shortList } from '../system/text.ts';
import { ignoredPaths } from '../tree/ignored.ts';
import { isFilteredOut, openProject, runnableSteps } from '../verify/project.ts';
import { agentFindings } from './agents/index.ts';
import { type Clone, divertedHooksPath, isLefthookHook, isOurHook, openClone } from './clone.ts';
import { type Finding, HOOKS_FOLDER } from './edit.ts';
import { isExecutable } from './install-hooks.ts';
import { configuredHooks } from './lefthook-file.ts';
import { lefthookFindings } from './lefthook-health.ts';
import { dependsOnAgentguard, installsHooks, readManifest, usesModernYarn } from './prepare-script.ts';
import { findStaleWiring } from './stale.ts';
import { isWired, wireGit } from './wiring.ts';

const INIT = 'agentguard init';

type Examination = (repo: Repo) => Finding[] | Promise<Finding[]>;

/** Whether Git will really run our hooks, here and for teammates. Changes nothing. */
export async function examine(repo: Repo): Promise<Finding[]> {
  if (!isWired(repo)) return [{ level: 'fault', message: 'This repository has no agentguard hooks', mend: INIT }];
  const examinations: Examination[] = [wiring, checks, gitHooks, launcher, lefthookFindings, teammates, agentFindings];
  const findings: Finding[] = [];
  for (const examination of examinations) {
    try {
      findings.push(...(await examination(repo)));
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      const message = describeError(new Problem(error.message, { place: error.details.place }));
      if (findings.some((finding) => finding.message === message)) continue;
      findings.push({ level: 'fault', message, mend: error.details.next });
    }
  }
  return findings;
}

async function wiring(repo: Repo): Promise<Finding[]> {
  const stale = await findStaleWiring(repo);
  if (stale.length === 0) return [{ level: 'ok', message: 'The wiring is up to date' }];
  return stale.map(({ place, message }) => ({
    level: 'fault',
    message: `${formatPlace(place)}: ${message}`,
    mend: INIT,
  }));
}

async function checks(repo: Repo): Promise<Finding[]> {
  const project = await openProject(repo.root);
  const { length } = runnableSteps(project);
  if (length > 0 || isFilteredOut(project))
    return [{ level: 'ok', message: `The hooks follow ${count(length, 'step')}` }];
  const message = 'No CI step runs here, so the hooks only guard the branch';
  return [{ level: 'warning', message, mend: '`agentguard plan` shows each step and why.' }];
}

function gitHooks(repo: Repo): Finding[] {
  const clone = openClone(repo);
  const diverted = divertedHooksPath(clone);
  if (diverted) {
    const message = `The ${diverted.scope} core.hooksPath sends Git to ${diverted.value}, so our hooks do not run`;
    return [{ level: 'fault', message, mend: `${INIT} (it keeps those hooks running, and changes only this clone)` }];
  }
  const hooks = configuredHooks(repo);
  const faults = hooks.flatMap((hook): Finding[] => {
    const fault = faultOfHook(clone, hook);
    return fault ? [{ level: 'fault', message: `The ${hook} hook ${fault}`, mend: INIT }] : [];
  });
  return faults.length > 0 ? faults : [{ level: 'ok', message: `Git runs ${hooks.join(', ')}` }];
}

function faultOfHook(clone: Clone, hook: string): string | undefined {
  const path = join(clone.hooks, hook);
  const text = readTextFile(path);
  if (text === undefined) return 'is not installed';
  if (!isExecutable(path)) return 'is not executable, so Git passes over it';
  if (isOurHook(text)) return undefined;
  if (!isLefthookHook(text)) return 'was replaced by another tool';
  return text.includes(`${HOOKS_FOLDER}/lefthook`)
    ? undefined
    : "is lefthook's own, which skips some commits and pushes";
}

/** Asks the launcher's own lookup. */
function launcher(repo: Repo): Finding[] {
  const script = '. "$1"; if locate_agentguard "$PWD"; then echo "$agentguard"; else echo "$missing"; exit 1; fi';
  const locate = join(packageRoot, 'assets/hooks/locate.sh');
  const { status, stdout } = spawnSync('sh', ['-c', script, 'sh', locate], {
    cwd: repo.root,
    encoding: 'utf8',
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const answer = firstLine(stdout ?? 'sh is not on PATH', 200);
  if (status === 0) return [{ level: 'ok', message: `The hooks use agentguard at ${answer}` }];
  return [
    {
      level: 'fault',
      message: `The hooks skip the checks, because ${answer}`,
      mend: 'Install the dependencies, and put node on the PATH that Git is started with.',
    },
  ];
}

function teammates(repo: Repo): Finding[] {
  const warnings: Finding[] = [];
  const warn = (message: string, mend: string): number => warnings.push({ level: 'warning', message, mend });
  const paths = wireGit(repo).map(({ path }) => path);
  const ignored = [...ignoredPaths(repo, paths)];
  const tracked = tryGit(repo.root, ['ls-files', '-z', '--', ...paths])?.split('\0') ?? [];
  if (ignored.length > 0)
    warn(`Git ignores ${shortList(ignored)}`, 'Take them out of the ignore rules, and commit them.');
  else if (paths.some((path) => !tracked.includes(path))) warn('The wiring is not committed yet', 'Commit it.');
  return [...warnings, ...installFindings(repo)];
}

/** Whether a teammate's install brings the hooks. */
export function installFindings(repo: Repo): Finding[] {
  const manifest = readManifest(repo);
  const warning = (message: string, mend: string): Finding[] => [{ level: 'warning', message, mend }];
  if (!manifest) return warning('With no package.json, no install brings the hooks', `Each clone runs: ${INIT}`);
  if (!installsHooks(manifest)) return warning('No script in package.json installs the hooks for teammates', INIT);
  if (usesModernYarn(repo, manifest) && !String(manifest.scripts?.postinstall).includes(INIT)) {
    return warning('Yarn 2 and later do not run the prepare script on install', `Each clone runs: yarn ${INIT}`);
  }
  if (dependsOnAgentguard(manifest)) return [];
  return warning(
    'package.json does not depend on agentguard, so only teammates who have it get the hooks',
    'Add it as a dev dependency, from its tarball or Git URL. The name on the npm registry is not this package.',
  );
}
