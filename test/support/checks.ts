// Checks that a test steers: they wait or fail when told to, and report by their status and their log.
import * as fs from 'node:fs';
import { join } from 'node:path';
import { vi } from 'vitest';
import { createRepo, type TestRepo, workflow } from './rig.ts';

/**
 * A repository whose CI runs `sh checks/<name>.sh` for each script, approved in its config. In a script, `$BASE` is
 * the folder around the repository, which it can read, and `pause` waits until the test calls `resume`.
 */
export function repoWithChecks(
  scripts: Record<string, string>,
  { files = {}, config = {}, steps = {}, name = 'repo' }: Options = {},
) {
  const repo = createRepo({}, { commit: false, name });
  const names = Object.keys(scripts);
  const preamble =
    `BASE='${repo.base}'\n` +
    'pause() { echo paused; while [ -d "$BASE" ] && [ ! -e "$BASE/resume" ]; do sleep 0.02; done; }\n';
  const decisions = Object.fromEntries(names.map((id) => [id, { run: true, ...config.steps?.[id] }]));
  repo.write({
    '.github/workflows/ci.yml': workflow(...names.map((id) => ({ id, run: `sh checks/${id}.sh`, ...steps[id] }))),
    '.agents/agentguard.yml': { ...config, steps: decisions },
    ...Object.fromEntries(names.map((id) => [`checks/${id}.sh`, `${preamble}${scripts[id]}\n`])),
    'src/a.txt': 'good\n',
    ...files,
  });
  repo.commit('first');
  const log = (id: string) =>
    repo.exists(`.agentguard/logs/${id}.log`) ? repo.read(`.agentguard/logs/${id}.log`) : '';
  return Object.assign(repo, {
    log,
    paused: (id: string) => vi.waitUntil(() => log(id).includes('paused'), { timeout: 60_000, interval: 10 }),
    resume: () => fs.writeFileSync(join(repo.base, 'resume'), ''),
    isVerified: () => repo.cli(['record']).status === 0,
    statuses: (...args: string[]) => statusesOf(repo.cli(['verify', '--json', ...args]).json()),
  });
}

interface Options {
  files?: Record<string, string | object>;
  config?: { steps?: Record<string, object>; [key: string]: unknown };
  /** More keys for a step in the workflow. */
  steps?: Record<string, object>;
  name?: string;
}

export function statusesOf(result: { steps: { id: string; status: string }[] }) {
  return Object.fromEntries(result.steps.map(({ id, status }) => [id, status]));
}

/** A line for a check's script. It leaves a process behind, known by its arguments: a sandbox has pids of its own. */
export const START_CHILD = `sh -c 'echo child; while [ -d "$1" ]; do sleep 1; done' child "$BASE" &`;

export function hasChild(repo: TestRepo) {
  return repo.run('ps', ['-A', '-ww', '-o', 'args=']).stdout.includes(`child ${repo.base}`);
}

export function childEnded(repo: TestRepo) {
  return vi.waitUntil(() => !hasChild(repo), { timeout: 60_000, interval: 20 });
}
