import * as fs from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { toolEvent } from '../../../src/agents/clients/tools.ts';
import { Problem } from '../../../src/system/problem.ts';
import { agentRepo, CALLERS, wiredClient, wiredCommand } from '../../support/agents.ts';

const EDIT = { 'src/a.js': 'export const a = 2;\n' };
const text = expect.any(String);
const rewritten = { command: 'turbo run build --output-logs=errors-only' };
const hook = (output) => ({ hookSpecificOutput: { hookEventName: 'PreToolUse', ...output } });
const deny = { permissionDecision: 'deny', permissionDecisionReason: text };
const claude = {
  refusal: hook(deny),
  rewrite: hook({ updatedInput: rewritten }),
  sendBack: { decision: 'block', reason: expect.stringContaining('src/a.js') },
  note: [{ systemMessage: text }],
};
const progress = [{ type: 'progress', message: text }, {}];
const cursor = {
  refusal: { permission: 'deny', agent_message: text, user_message: text },
  rewrite: { updated_input: rewritten },
  sendBack: { followup_message: claude.sendBack.reason },
  note: [{}],
};
const SHAPES = {
  claude,
  codex: { ...claude, rewrite: hook({ permissionDecision: 'allow', updatedInput: rewritten }) },
  gemini: {
    ...claude,
    refusal: { decision: 'deny', reason: text },
    rewrite: { hookSpecificOutput: { tool_input: rewritten } },
  },
  copilot: { ...claude, refusal: deny, rewrite: { modifiedArgs: rewritten }, note: progress },
  copilotAsClaude: { ...claude, note: progress },
  cursor,
  cursorAsClaude: cursor,
};

test.each(Object.entries(SHAPES))('%s gets its own shapes through the wired command', (name, shapes) => {
  const repo = agentRepo('all', { 'turbo.json': {} }, {}, "a repo's é");
  const client = wiredClient(repo, name, { cwd: 'src' });
  expect(client.start()).toEqual([{}]);
  expect(client.shell('git commit -m "never --no-verify"')).toEqual([{}]);
  expect(client.shell('git commit --no-verify')).toEqual([shapes.refusal]);
  expect(client.shell('turbo run build')).toEqual([shapes.rewrite]);
  repo.write(EDIT);
  const [sendBack] = client.end();
  expect(sendBack).toEqual(shapes.sendBack);
  client.start(sendBack.reason ?? sendBack.followup_message);
  expect(client.end()).toEqual(shapes.note);
});

test('a second copy of the hook neither starts a turn nor doubles a send-back', async () => {
  const repo = agentRepo('claude,copilot');
  const copies = [wiredClient(repo, 'copilot'), wiredClient(repo, 'copilotAsClaude')];
  for (const copy of copies) copy.start();
  repo.write(EDIT);
  expect(copies.map((copy) => copy.end())).toEqual([[claude.sendBack], [{}]]);
  expect(copies.map((copy) => copy.end())).toEqual([progress, [{}]]);

  wiredClient(repo, 'claude').start();
  repo.write({ 'src/a.js': '3' });
  const [event, payload] = CALLERS.claude.end();
  const command = wiredCommand(repo.read(CALLERS.claude.file), event);
  const input = JSON.stringify({ ...payload, cwd: repo.dir });
  const together = await Promise.all([1, 2, 3].map(() => repo.start('sh', ['-c', command], { input }).ended));
  expect(together.filter((result) => result.json().decision === 'block')).toHaveLength(1);
});

test('Claude Code: waits for background work but not for a server, and ignores subagents and other folders', () => {
  const repo = agentRepo('claude');
  const client = wiredClient(repo, 'claude', { cwd: repo.home, env: { CLAUDE_PROJECT_DIR: repo.dir } });
  const server = { cwd: repo.home, background_tasks: [{ id: 'b1', type: 'shell', status: 'running' }] };
  client.start();
  repo.write(EDIT);
  expect(client.end({ agent_id: 'helper' })).toEqual([{}]);
  expect(client.shell('git push --no-verify', { agent_id: 'helper' })).toEqual([claude.refusal]);
  expect(client.end(server)).toEqual([{}]);
  client.start();
  expect(client.end(server)).toEqual([claude.sendBack]);
});

test('a linked worktree has its own turn, and finds the package in the main one', () => {
  const repo = agentRepo('codex');
  const cwd = join(repo.base, 'linked');
  repo.git('worktree', 'add', '-q', '-b', 'other', cwd);
  const client = wiredClient(repo, 'codex', { cwd });
  client.start('Go.', { cwd });
  fs.writeFileSync(join(cwd, 'src/a.js'), '2');
  expect(client.end({ cwd })).toEqual([claude.sendBack]);
  expect(repo.exists('.agentguard/conversations')).toBe(false);
});

describe('exits 0 and says why', () => {
  const names = ['claude', 'codex', 'gemini', 'copilot'];
  const noteOf = ([first]) => first.systemMessage ?? first.message;

  test('on bad input', () => {
    const repo = agentRepo('all');
    for (const name of names) {
      const [event] = CALLERS[name].end();
      for (const input of ['', '{"cut', '[]', '{}'])
        expect(noteOf(wiredClient(repo, name).raw(event, input))).toContain('the input');
    }
  });

  test('without the package, and without the launcher', () => {
    const repo = agentRepo('all');
    repo.remove('node_modules');
    fs.rmSync(repo.path('.git/agentguard/package'), { force: true });
    for (const reason of ['not installed', 'did not run']) {
      for (const name of names) expect(noteOf(wiredClient(repo, name).end())).toContain(reason);
      for (const name of [...names, 'cursor']) expect(wiredClient(repo, name).shell('ls')).toEqual([{}]);
      fs.rmSync(repo.path('.agents/hooks/agent'), { force: true });
    }
  });
});

test.each([
  ['Write', { file_path: 'a', content: 'x' }, { kind: 'write', path: 'a', content: 'x' }],
  ['create', { path: 'a', file_text: 'x' }, { kind: 'write', path: 'a', content: 'x' }],
  ['edit', { path: 'a', edits: [{ oldText: 'x', newText: 'y' }] }, { replacements: [{ oldText: 'x', newText: 'y' }] }],
  ['Edit', { file_path: 'a', old_string: 'x', new_string: '', replace_all: true }, { replacements: [{ all: true }] }],
  ['Edit', '*** Begin Patch', { kind: 'patch' }],
  ['apply_patch', { command: '*** Begin Patch' }, { kind: 'patch', text: '*** Begin Patch' }],
  ['shell', { command: ['bash', '-c', 'a b'] }, { command: "bash -c 'a b'" }],
  ['Delete', { path: 'a' }, { kind: 'delete' }],
])('reads the %s tool', (tool, input, call) => {
  expect(toolEvent(tool, input, '/repo').call).toMatchObject(call);
});

test('any tool input gives a call, nothing, or a Problem', () => {
  const keys = fc.constantFrom('command', 'cmd', 'path', 'edits', 'oldString', 'content', 'patch', 'workdir');
  const inputs = fc.oneof(fc.jsonValue(), fc.dictionary(keys, fc.jsonValue()));
  const property = fc.property(
    fc.constantFrom('bash', 'edit', 'write', 'patch', 'Delete', 'other'),
    inputs,
    (tool, input) => {
      try {
        expect(toolEvent(tool, input, '/repo').type).toBe('before-tool');
      } catch (error) {
        expect(error).toBeInstanceOf(Problem);
      }
    },
  );
  fc.assert(property, { seed: 5, numRuns: 500 });
});
