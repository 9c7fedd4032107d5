// The variables and the file by which GitHub tells a step what it is run for.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Disk } from './observe/links.ts';

interface Checkout {
  head?: { commit: string; branch: string };
  disk: Disk;
}

/** Those that name a commit or a branch, which the registry leaves open. The event's file goes into `folder`. */
export function eventVariables(
  runner: Record<string, string>,
  { head, disk }: Checkout,
  folder: string,
): Record<string, string> {
  if (!head || !runner.GITHUB_EVENT_NAME) return {};
  const isPullRequest = runner.GITHUB_EVENT_NAME.startsWith('pull_request');
  const base = { ref: runner.GITHUB_BASE_REF, sha: `origin/${runner.GITHUB_BASE_REF}` };
  const pullRequest = {
    number: 1,
    draft: false,
    labels: [],
    base,
    head: { ref: head.branch, sha: head.commit, repo: { fork: true } },
  };
  const event = isPullRequest
    ? { action: 'opened', number: 1, pull_request: pullRequest }
    : { after: head.commit, ref: runner.GITHUB_REF };
  const file = join(folder, 'event.json');
  writeFileSync(disk(file), JSON.stringify({ ...event, repository: { full_name: runner.GITHUB_REPOSITORY } }));
  return { GITHUB_SHA: head.commit, GITHUB_HEAD_REF: isPullRequest ? head.branch : '', GITHUB_EVENT_PATH: file };
}
