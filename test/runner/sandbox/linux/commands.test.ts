import { spawnSync } from 'node:child_process';
import { expect } from 'vitest';
import { shellJoin } from '../../../../src/system/quote.ts';
import { bundled, confinementIn, folderWith, namespaceTest, open, sh, start } from '../support.ts';

namespaceTest('keeps arguments, stdio and the exit code', async () => {
  const sandbox = await open(folderWith());
  const argv = ['sh', '-c', 'cat; printf "[%s]" "$@" >&2; exit 7', 'sh', '', '-x', 'é $y'];
  const { child, ended } = start(sandbox.command(argv, '/'));
  child.stdin.end('input');
  expect(await ended).toEqual({ code: 7, stdout: 'input', stderr: '[][-x][é $y]' });
  expect((await sh(sandbox, 'kill -TERM $$')).code).toBe(143);
  expect((await start(sandbox.command(['no such; program'], '/')).ended).code).toBe(127);
  expect(await sh(sandbox, 'true', '/no/folder')).toMatchObject({
    code: 126,
    stderr: expect.stringContaining('/no/folder'),
  });
});

namespaceTest('leaves variables, signals and descriptors as they were', async () => {
  const sandbox = await open(folderWith());
  const env = {
    LC_ALL: 'xx_YY.UTF-8',
    PERL5OPT: '-Mmissing',
    PERL_UNICODE: 'SDA',
    'odd-name': 'é\n',
    PATH: '/usr/bin:/bin',
  };
  for (const argv of [['env'], ['grep', '^Sig[BI]', '/proc/self/status'], ['ls', '/proc/self/fd']]) {
    expect(await start(sandbox.command(argv, '/'), { env }).ended).toEqual(await start(argv, { env }).ended);
  }
});

namespaceTest('lets the command answer a signal to its process group', async () => {
  const sandbox = await open(folderWith());
  const script = 'trap "echo caught; exit 3" TERM; echo ready; while :; do sleep 0.05; done';
  const { child, spoke, ended } = start(sandbox.command(['sh', '-c', script], '/'), { detached: true });
  await spoke;
  process.kill(-child.pid, 'SIGTERM');
  expect(await ended).toMatchObject({ code: 3, stdout: 'ready\ncaught\n' });
});

namespaceTest('ends every process when it closes, and runs nothing afterwards', async () => {
  const sandbox = await open(folderWith());
  const { spoke, ended } = start(sandbox.command(['sh', '-c', 'setsid sleep 600 & echo ready; sleep 600'], '/'));
  await spoke;
  await sandbox.close();
  expect((await ended).code).toBe(137);
  expect(await sh(sandbox, 'echo ran')).toMatchObject({ code: 126, stdout: '' });
});

namespaceTest('gives an interactive shell the terminal, and takes it back', async (context) => {
  context.skip(spawnSync('script', ['-V']).status !== 0, 'The test makes its terminal with script');
  const at = folderWith();
  const argv = [process.execPath, await bundled(at, 'run'), JSON.stringify(confinementIn(at)), 'bash', '--norc'];
  const { child, ended } = start(
    ['script', '-qec', `${shellJoin(argv)}; echo "code $?"; stty sane && echo back`, '/dev/null'],
    {
      env: { ...process.env, SHELL: '/bin/sh' },
    },
  );
  child.stdin.write('tty; sleep 0 & fg; exit 5\n');
  const { stdout } = await ended;
  expect(stdout).toMatch(/\/dev\/console.*code 5.*back/s);
  expect(stdout).not.toMatch(/job control|cannot|can't/i);
});
