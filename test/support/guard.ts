import { guardToolCall } from '../../src/agents/guard/guard.ts';
import { openRepo } from '../../src/system/repo.ts';
import { createRepo } from './rig.ts';

/** A repository, and the guard's verdict in one word: `allow`, `rewrite`, or the rule that refused. */
export function guarded(files = {}, config = undefined) {
  const repo = createRepo(files);
  const decide = (call, cwd = '.') => guardToolCall(call, { repo: openRepo(repo.dir), cwd: repo.path(cwd), config });
  const verdict = async (call, cwd = '.') => {
    const decision = await decide(typeof call === 'string' ? { kind: 'shell', command: call } : call, cwd);
    return decision.rule ?? decision.action;
  };
  /** Those of `calls` that get another verdict, so that a failure lists them all. */
  const exceptions = async (wanted, calls) => {
    const verdicts = await Promise.all(calls.map(async (call) => [call, await verdict(call)]));
    return verdicts.filter(([, given]) => given !== wanted);
  };
  return { repo, decide, verdict, exceptions };
}

export const lines = (text) =>
  text
    .trim()
    .split('\n')
    .map((line) => line.trim());
export const write = (path, content = 'x\n') => ({ kind: 'write', path, content });
