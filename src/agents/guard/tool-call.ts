import type { Config } from '../../config/load.ts';
import type { Repo } from '../../system/repo.ts';

export interface Replacement {
  oldText: string;
  newText: string;
  /** Every occurrence, and not only the first. */
  all?: boolean;
}

/** What an agent is about to do, in no client's words. Paths are absolute, or relative to `GuardContext.cwd`. */
export type ToolCall =
  | { kind: 'shell'; command: string }
  /** `content` is left out when the client does not show it. */
  | { kind: 'write'; path: string; content?: string }
  | { kind: 'edit'; path: string; replacements: Replacement[] }
  | { kind: 'delete'; path: string }
  /** `*** Begin Patch` text, or a unified diff. */
  | { kind: 'patch'; text: string };

export type GuardConfig = NonNullable<Config['guard']>;
export type GuardRule = Exclude<keyof GuardConfig, 'enabled' | 'generated' | 'editable'>;

export interface GuardContext {
  repo: Repo;
  /** The absolute folder that the tool runs in. */
  cwd: string;
  config?: GuardConfig;
}

export interface Refusal {
  action: 'refuse';
  rule: GuardRule;
  /** For the agent: what was refused, and what to do instead. */
  reason: string;
}

/** Only shell calls are rewritten. */
export type GuardDecision = { action: 'allow' } | Refusal | { action: 'rewrite'; command: string };

export function refuse(rule: GuardRule, reason: string): Refusal {
  return { action: 'refuse', rule, reason };
}

export function isOn({ config }: GuardContext, rule: GuardRule): boolean {
  return config?.[rule] !== false;
}

export interface RepoFile {
  repo: Repo;
  /** From the root. */
  path: string;
}
