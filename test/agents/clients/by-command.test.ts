import { expect, test } from 'vitest';
import { CHECKED } from '../../support/agents.ts';
import { createRepo } from '../../support/rig.ts';

const owed = expect.stringContaining('src/a.js');
const refusal = expect.stringContaining('--no-verify');
const quiet = { command: 'turbo run build --output-logs=errors-only' };

test.each([
  {
    client: 'pi',
    start: { type: 'before_agent_start', prompt: 'Go.' },
    shell: (command) => ({ type: 'tool_call', toolName: 'bash', input: { command } }),
    end: { type: 'agent_before_settle', outcome: 'completed' },
    answers: [{ block: true, reason: refusal }, { input: quiet }, { entries: [{ content: owed }], continue: true }],
  },
  {
    client: 'opencode',
    start: { input: { sessionID: 's' }, output: { parts: [{ type: 'text', text: 'Go.' }] } },
    shell: (command) => ({ input: { tool: 'bash', sessionID: 's' }, output: { args: { command } } }),
    end: { type: 'session.idle', properties: { sessionID: 's' } },
    answers: [{ error: refusal }, { args: quiet }, { prompt: owed }],
  },
])("`hook $client` answers that client's events", ({ client, start, shell, end, answers }) => {
  const repo = createRepo(CHECKED);
  const send = (event) => repo.cli(['hook', client], { input: JSON.stringify(event) }).json();
  expect(send(start)).toEqual({});
  repo.write({ 'src/a.js': 'changed' });
  expect([shell('git push --no-verify'), shell('turbo run build'), end].map(send)).toMatchObject(answers);
  expect(send(end)).toEqual({ note: owed });
});
