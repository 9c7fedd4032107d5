import { expect, test } from 'vitest';
import { createRepo } from '../support/rig.ts';

/** The rows under "Commands:", each with its lines joined. */
function commandsIn(help: string) {
  const [, rows = ''] = /\nCommands:\n(.*?)(?:\n\n|$)/s.exec(help) ?? [];
  return rows
    .replace(/\n {3,}/g, ' ')
    .split('\n')
    .map((row) => ({ name: row.trim().split(' ')[0], summary: row.trim().split(/ {2,}/)[1] }))
    .filter(({ name }) => name && name !== 'help');
}

test('every command has a summary in one style, and an example', () => {
  const repo = createRepo({}, { commit: false });
  const visit = (path: string[]) => {
    const { status, stdout } = repo.cli([...path, '--help']);
    expect(status).toBe(0);
    expect(stdout).toMatch(new RegExp(`\\nExamples?:\\n[^]*agentguard ${path.join(' ')}`));
    expect(stdout).not.toMatch(/^.{81}/m);
    const commands = commandsIn(stdout);
    for (const { name, summary } of commands) {
      expect.soft(summary, name).toMatch(/^[A-Z].*[^.]$/);
      visit([...path, name]);
    }
    return commands;
  };
  expect(visit([]).length).toBeGreaterThan(10);
});

test.each([
  ['verfy', 'verify'],
  ['skills lst', 'list'],
  ['verify --forc', '--force'],
  ['record cler', 'clear'],
  ['hook cluade', 'claude'],
])('`%s` gets a suggestion', (words, meant) => {
  const { status, stderr } = createRepo({}, { commit: false }).cli(words.split(' '));
  expect(status).toBe(2);
  expect(stderr).toMatch(/^agentguard: /);
  expect(stderr).toMatch(new RegExp(`Did you mean "?${meant}`));
});
