import { expect, test } from 'vitest';
import { CHECKED, portable } from '../support/agents.ts';
import { createRepo } from '../support/rig.ts';

test('before-tool passes, rewrites and refuses, with paths from cwd', () => {
  const repo = createRepo({ ...CHECKED, 'package-lock.json': {}, 'turbo.json': {} });
  const call = (tool, input, cwd?) => portable(repo).send({ event: 'before-tool', tool, input, cwd });
  const refusal = { ok: false, reason: expect.any(String) };

  expect(call('browse', { url: 'x' })).toEqual({ ok: true, input: { url: 'x' } });
  expect(call('exec_command', { cmd: 'turbo run test', tty: true }).input).toEqual({
    cmd: 'turbo run test --output-logs=errors-only',
    tty: true,
  });
  expect(call('write', { filePath: '../package-lock.json', content: '' }, 'src')).toEqual(refusal);
  expect(call('edit', { path: 'a.js', oldString: '1' }, repo.path('src')).ok).toBe(true);
  expect(call('patch', '*** Begin Patch\n*** Delete File: package-lock.json\n*** End Patch')).toEqual(refusal);
});

test('plan runs nothing, and check reports failures', () => {
  const repo = createRepo(CHECKED);
  repo.write({ 'src/a.js': 'broken' });
  const { send } = portable(repo);

  expect(send({ event: 'plan', files: ['a.js'], cwd: 'src' })).toMatchObject({
    ok: true,
    files: ['src/a.js'],
    steps: [{ name: 'test', args: expect.any(Array) }],
  });
  expect(repo.exists('.agentguard/logs')).toBe(false);
  expect(send({ event: 'check' })).toEqual({
    ok: false,
    files: ['src/a.js'],
    failures: [{ step: 'test', output: expect.stringContaining('a.js is broken') }],
    report: expect.stringContaining('Leave unrelated work alone'),
  });
  repo.write({ 'src/a.js': '2' });
  expect(send({ event: 'check' })).toMatchObject({ ok: true, failures: [] });
});

test('invalid input gives an error and exit 1', () => {
  const repo = createRepo(CHECKED);
  const requests = [
    { event: 'after-lunch' },
    { event: 'turn-end' },
    { event: 'plan', files: 'src' },
    { event: 'before-tool', tool: 'shell', input: {} },
    { event: 'before-tool', input: {} },
    null,
  ];
  for (const input of ['', 'no JSON', ...requests.map((request) => JSON.stringify(request))]) {
    const result = repo.cli(['hook', 'portable'], { input });
    expect([result.status, result.json()], input).toEqual([1, { ok: false, error: expect.any(String) }]);
  }
  expect(repo.cli(['hook', 'portable'], { input: '\uFEFF{"event":"plan"}\r\n' }).status).toBe(0);
});

test('a failure carries the fault from far up in its log', () => {
  const check = "console.log('Error: far up'); console.log('fine\\n'.repeat(50)); process.exit(1);";
  const repo = createRepo({ ...CHECKED, 'check.cjs': check });
  const { failures } = portable(repo).send({ event: 'check', files: ['src/a.js'] });
  expect(failures).toEqual([{ step: 'test', output: expect.stringMatching(/Error: far up.*Run it again: /s) }]);
});
