import * as fs from 'node:fs';
import { expect, test } from 'vitest';
import { agentRepo, withLoader } from '../../support/agents.ts';

const OPENCODE = '.opencode/plugins/agentguard.js';
const PI = '.pi/extensions/agentguard.ts';

const OPENCODE_HOST = `const seen = { prompts: [], toasts: [] };
const client = {
  session: {
    get: async ({ path }) => ({ data: { parentID: path.id === 'child' ? 's' : undefined } }),
    todo: async () => ({ data: [] }),
    messages: async () => ({ data: [] }),
    promptAsync: async ({ body }) => void seen.prompts.push(body),
  },
  tui: { showToast: async ({ body }) => void seen.toasts.push(body.message) },
};
const hooks = await wired.Agentguard({ client, directory: process.cwd() + '/src' });
const say = (text, sessionID = 's') =>
  hooks['chat.message']({ sessionID }, { message: { agent: 'mine' }, parts: [{ type: 'text', text }] });
const emit = (type, fields) => hooks.event({ event: { type, properties: { sessionID: 's', ...fields } } });
`;

const PI_HOST = `const seen = { notes: [] };
const handlers = {};
const pi = { on: (name, handler) => (handlers[name] ??= []).push(handler), registerCommand() {}, registerShortcut() {} };
const context = {
  cwd: process.cwd(),
  ui: { notify: (note) => seen.notes.push(note) },
  sessionManager: { getSessionId: () => 's', getBranch: () => [] },
  isIdle: () => true,
  hasPendingMessages: () => false,
};
await wired.default(pi);
const emit = async (type, event) => {
  let result;
  for (const handler of handlers[type] ?? []) result = (await handler({ type, ...event }, context)) ?? result;
  return result ?? null;
};
const settle = (outcome = 'completed') => emit('agent_before_settle', { outcome, entries: [], continue: false });
`;

test('OpenCode: a refusal, a rewrite, one send-back and a note', () => {
  const seen = withLoader(
    agentRepo('opencode', { 'turbo.json': {} }),
    OPENCODE,
    `${OPENCODE_HOST}
    const call = (args) => hooks['tool.execute.before']({ tool: 'bash' }, { args }).then(() => args, (error) => error.message);
    seen.refusal = await call({ command: 'git commit -n' });
    seen.rewrite = await call({ command: 'turbo run build' });
    await say('Go.');
    await say('Help.', 'child');
    fs.writeFileSync('src/a.js', '2');
    await emit('session.idle', { sessionID: 'child' });
    await emit('session.error', { error: { name: 'MessageAbortedError' } });
    await emit('session.idle');
    seen.early = seen.prompts.length;
    await say('Go on.');
    await Promise.all([emit('session.idle'), emit('session.idle')]);
    await say(seen.prompts[0].parts[0].text);
    await emit('session.idle');
    return seen;`,
  );
  expect(seen).toEqual({
    refusal: expect.stringContaining('hook'),
    rewrite: { command: 'turbo run build --output-logs=errors-only' },
    early: 0,
    prompts: [{ agent: 'mine', parts: [{ type: 'text', text: expect.stringContaining('Changed: src/a.js') }] }],
    toasts: [expect.stringContaining('not verified')],
  });
});

test('pi: a refusal, a rewrite, one send-back and a note', () => {
  const seen = withLoader(
    agentRepo('pi', { 'turbo.json': {} }),
    PI,
    `${PI_HOST}
    seen.refusal = await emit('tool_call', { toolName: 'bash', input: { command: 'git commit -n' } });
    seen.rewrite = { command: 'turbo run build' };
    await emit('tool_call', { toolName: 'bash', input: seen.rewrite });
    await emit('before_agent_start', { messageType: 'user', prompt: 'Go.' });
    fs.writeFileSync('src/a.js', '2');
    seen.stops = [await settle('aborted'), await settle(), await settle()];
    return seen;`,
  );
  const entry = { type: 'custom_message', content: expect.stringContaining('Changed: src/a.js') };
  expect(seen).toMatchObject({
    refusal: { block: true, reason: expect.any(String) },
    rewrite: { command: 'turbo run build --output-logs=errors-only' },
    stops: [null, { continue: true, entries: [entry] }, null],
    notes: [expect.stringContaining('not verified')],
  });
});

test('without the package, both load and say so when a turn ends', () => {
  const repo = agentRepo('pi,opencode');
  repo.remove('node_modules');
  fs.rmSync(repo.path('.git/agentguard/package'), { force: true });
  const missing = [expect.stringContaining('not installed')];
  expect(withLoader(repo, PI, `${PI_HOST} await emit('agent_end'); return seen.notes;`)).toEqual(missing);
  expect(withLoader(repo, OPENCODE, `${OPENCODE_HOST} await emit('session.idle'); return seen.toasts;`)).toEqual(
    missing,
  );
});
