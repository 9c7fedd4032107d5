// The fixture is what version 0.1.0 stored after `verify`, `trust --yes` and `todo add`.
import { createHash } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { createRepo } from '../support/rig.ts';
import { expectExit, MODES, type Mode } from '../support/room.ts';
import stored from './stored-by-0.1.0.json' with { type: 'json' };

function upgradedRepo(mode: Mode) {
  const repo = createRepo(stored.committed);
  Object.assign(repo.env, mode.env);
  const folder = createHash('sha256')
    .update(JSON.stringify([repo.dir]))
    .digest('hex')
    .slice(0, 32);
  const approval = JSON.stringify({ ...stored.approval.content, repository: repo.dir });
  repo.write({
    ...stored.state,
    [`../home/.config/agentguard/trust/${folder}/${stored.approval.name}`]: `${approval}\n`,
  });
  return repo;
}

describe.each(MODES)('$name', (mode) => {
  test('the old record opens, and its passes are owed once more', () => {
    const repo = upgradedRepo(mode);
    expect(expectExit(repo.cli(['record', '--json']), 1).json().owed).toEqual(['test']);
    expect(repo.cli(['verify', '--json']).json().steps).toMatchObject([
      { id: 'test', status: 'passed', log: '.agentguard/logs/test.log' },
    ]);
    expectExit(repo.cli(['record']), 0);
  });

  test('approvals, todos and rescued files outlive the first run', () => {
    const repo = upgradedRepo(mode);
    repo.write({ '.agentguard/rescued/earlier/notes.txt': 'The only copy\n' });
    expectExit(repo.cli(['verify']), 0);
    expect(repo.cli(['trust', '--list']).output).toContain('gate.run (approved)');
    expect(repo.cli(['todo', 'list']).output).toContain('Write the docs');
    expect(repo.read('.agentguard/rescued/earlier/notes.txt')).toBe('The only copy\n');
  });

  test('the gate that was approved runs its checks in the room', () => {
    const repo = upgradedRepo(mode);
    const send = (event: string) =>
      repo.cli(['hook', 'portable'], { input: JSON.stringify({ event, session: 'one' }) });
    expectExit(repo.cli(['todo', 'done', '1']), 0);
    expectExit(send('turn-start'), 0);
    repo.write({ 'check.cjs': `require('fs').writeFileSync('junit.xml', '');\n` });
    expectExit(send('turn-end'), 0);
    expectExit(repo.cli(['record']), 0);
    expect(repo.exists('junit.xml')).toBe(false);
  });
});
