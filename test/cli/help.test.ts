import { expect, test } from 'vitest';
import { createRepo } from '../support/rig.ts';

test('every command has help in one style, with an example, in 80 columns', () => {
  const repo = createRepo({});
  const pending: string[][] = [[]];
  for (const words of pending) {
    const { status, stdout } = repo.cli([...words, '--help']);
    const name = ['agentguard', ...words].join(' ');
    const [usage, description] = stdout.split('\n\n');
    expect(status, name).toBe(0);
    expect(usage).toContain(`Usage: ${name}`);
    expect(description, name).toMatch(/^[A-Z].*[^.]$/s);
    expect(stdout.split(/^Examples?:$/m)[1], name).toContain(name);
    expect(stdout, name).not.toMatch(/^.{81}/m);
    const listed = /^Commands:\n(.*?)\n\n/ms.exec(stdout)?.[1]?.match(/(?<=^ {2})[\w-]+/gm) ?? [];
    pending.push(...listed.filter((word) => word !== 'help').map((word) => [...words, word]));
  }
  expect(pending).toContainEqual(['record', 'clear']);
});

test.each([
  ['verfy', 'verify'],
  ['verify --forc', '--force'],
  ['record claer', 'clear'],
  ['skills lst', 'list'],
])('`%s` gets a suggestion', (typed, meant) => {
  const { status, stderr } = createRepo({}).cli(typed.split(' '));
  expect(status).toBe(2);
  expect(stderr).toMatch(/^agentguard: /);
  expect(stderr).toContain(`\nDid you mean ${meant}?\n`);
});
