export type Job = Record<string, unknown>;

export const OUR_JOB = 'agentguard';
export const OUR_HOOKS: readonly string[] = ['pre-commit', 'commit-msg', 'pre-push'];

/** Hooks that lefthook itself installs then call our launcher, and a lefthook run leaves ours in place. */
export const SETTINGS = { lefthook: 'sh .agents/hooks/lefthook', no_auto_install: true } as const;

export const HEADER = '# The checks follow the CI workflows. Jobs of your own can go beside these.\n';

export function ourJob(hook: string): Job {
  return { name: OUR_JOB, run: `sh .agents/hooks/git ${hook}`, ...(hook === 'pre-push' && { use_stdin: true }) };
}

/** Every hook that Git runs in a clone and that a launcher can stand in for. */
export const GIT_HOOKS: readonly string[] = [
  ...OUR_HOOKS,
  'applypatch-msg',
  'post-applypatch',
  'post-checkout',
  'post-commit',
  'post-index-change',
  'post-merge',
  'post-rewrite',
  'pre-applypatch',
  'pre-auto-gc',
  'pre-merge-commit',
  'pre-rebase',
  'prepare-commit-msg',
  'reference-transaction',
  'sendemail-validate',
];
