// Checks that a test steers: they count their runs, and wait or fail when told to.
import * as fs from 'node:fs';
import { join } from 'node:path';
import { vi } from 'vitest';
import { createRepo, workflow } from './rig.ts';

/**
 * A repository whose CI runs `sh checks/<name>.sh` for each script, approved in its config. In a script, `$MARKS` is
 * a folder outside the repository, and `pause` waits until the test calls `resume`.
 */
export function repoWithChecks(
  scripts: Record<string, string>,
  { files = {}, config = {}, steps = {}, name = 'repo' }: Options = {},
) {
  const repo = createRepo({}, { commit: false, name });
  const marks = join(repo.base, 'marks');
  fs.mkdirSync(marks);
  const names = Object.keys(scripts);
  const preamble = (id: string) =>
    `MARKS='${marks}'\necho >> "$MARKS/${id}.runs"\n` +
    `pause() { : > "$MARKS/${id}.paused"; until [ -e "$MARKS/resume" ]; do sleep 0.02; done; }\n`;
  const decisions = Object.fromEntries(names.map((id) => [id, { run: true, ...config.steps?.[id] }]));
  repo.write({
    '.github/workflows/ci.yml': workflow(...names.map((id) => ({ id, run: `sh checks/${id}.sh`, ...steps[id] }))),
    '.agents/agentguard.yml': { ...config, steps: decisions },
    ...Object.fromEntries(names.map((id) => [`checks/${id}.sh`, `${preamble(id)}${scripts[id]}\n`])),
    'src/a.txt': 'good\n',
    ...files,
  });
  repo.commit('first');
  const mark = (file: string) =>
    fs.existsSync(join(marks, file)) ? fs.readFileSync(join(marks, file), 'utf8') : undefined;
  return Object.assign(repo, {
    marks,
    mark,
    runsOf: (id: string) => mark(`${id}.runs`)?.length ?? 0,
    paused: (id: string) => vi.waitUntil(() => mark(`${id}.paused`) !== undefined, { timeout: 60_000, interval: 10 }),
    resume: () => fs.writeFileSync(join(marks, 'resume'), ''),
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

/** Resolves once no process has this id. A zombie that nobody reaps counts as gone. */
export function processEnded(repo: ReturnType<typeof createRepo>, pid: string | undefined) {
  const isGone = () => /^(Z.*)?$/.test(repo.run('ps', ['-o', 'stat=', '-p', String(pid).trim()]).stdout.trim());
  return vi.waitUntil(isGone, { timeout: 60_000, interval: 20 });
}
