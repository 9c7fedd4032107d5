import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { basename } from 'node:path';
import { afterEach, expect, onTestFinished, vi } from 'vitest';
import { bundled, confinementIn, folderWith, namespaceTest, open, overlayOf, sh, start } from '../support.ts';

afterEach(() => vi.unstubAllEnvs());

const read = (path: string) => readFileSync(path, 'utf8');

namespaceTest("shows the room at the repository's path, with its packages and objects", async () => {
  const repo = 'a, b:c\\ é\n';
  const at = folderWith({
    [`${repo}/.env`]: 'ignored',
    [`${repo}/node_modules/x`]: 'package ',
    [`${repo}/.git/objects/o`]: 'object ',
    'room/file': 'room ',
  });
  const sandbox = await open(at, {
    binds: [
      { from: at(`${repo}/.git/objects`), at: at(`${repo}/.git/borrowed`), readOnly: true },
      { from: at('room'), at: at(repo) },
    ],
    overlays: [overlayOf(at, `${repo}/node_modules`)],
  });
  const script =
    'cat file node_modules/x .git/borrowed/o .env; echo new | tee made node_modules/x .git/borrowed/o ../out';
  expect((await sh(sandbox, script, at(repo))).stdout).toBe('room package object new\n');
  expect([at('room/made'), at(`upper/${repo}/node_modules/x`)].map(read)).toEqual(['new\n', 'new\n']);
  expect([at(`${repo}/node_modules/x`), at(`${repo}/.git/objects/o`)].map(read)).toEqual(['package ', 'object ']);
  expect([at('out'), at(`${repo}/made`)].filter(existsSync)).toEqual([]);

  writeFileSync(sandbox.view(at(`${repo}/node_modules/y`)), 'viewed');
  expect((await sh(sandbox, 'cat node_modules/y', at(repo))).stdout).toBe('viewed');
});

namespaceTest('has temporary folders and devices of its own', async () => {
  const [at, other] = [folderWith({ 'tool/bin/x': '', 'beside/x': 'beside' }), folderWith({ x: 'other' })];
  const sandbox = await open(at, { needed: [at('tool/bin'), at('missing')] });
  const name = `${basename(at())}-made`;
  const script = `set -e; touch /tmp/${name} /var/tmp/${name} /dev/shm/${name}; : > /dev/null; : <> /dev/ptmx
    cat ${at('beside/x')}; test ! -e ${other()}; test -z "$(find /dev -type b)"`;
  expect(await sh(sandbox, script)).toEqual({ code: 0, stdout: 'beside', stderr: '' });
  expect(['/tmp', '/var/tmp', '/dev/shm'].filter((folder) => existsSync(`${folder}/${name}`))).toEqual([]);
  expect(readdirSync(at('tmp')).filter((each) => !sandbox.tmpMountPoints.includes(each))).toEqual([name]);
});

namespaceTest('shows only what is needed in a hidden folder, through links too', async () => {
  const at = folderWith(
    { 'hid/secret': 'secret', 'hid/tool/x': 'tool ', 'hid/tool/key': 'key', 'real/y': 'linked' },
    '/var/tmp',
  );
  symlinkSync('../real', at('hid/link'));
  const sandbox = await open(at, {
    hidden: [at('hid'), at('hid/tool/key')],
    needed: [at('hid/tool'), at('hid/link/y')],
  });
  expect((await sh(sandbox, 'cat secret tool/x tool/key link/y', at('hid'))).stdout).toBe('tool linked');
});

namespaceTest('hides credentials, also behind links and in overlays', async () => {
  const credentials = [
    '.ssh/id',
    '.cargo/credentials.toml',
    '.docker/config.json',
    '.config/gh/hosts.yml',
    'dotfiles/netrc',
  ];
  const at = folderWith({
    ...Object.fromEntries(credentials.map((path) => [path, 'secret'])),
    '.cargo/config': 'open',
  });
  symlinkSync('dotfiles/netrc', at('.netrc'));
  vi.stubEnv('HOME', at());
  const sandbox = await open(at, {
    overlays: ['.cargo', '.docker'].map((name) => overlayOf(at, name, { optional: true })),
  });
  expect((await sh(sandbox, `cat ${credentials.join(' ')} .netrc .cargo/config`, at())).stdout).toBe('open');
});

namespaceTest("hides the host's sockets", async () => {
  const at = folderWith();
  const server = createServer().listen(at('my server.sock'));
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  expect((await sh(await open(at), 'test -S "my server.sock"', at())).code).toBe(1);
});

namespaceTest('shows an optional overlay read-only when it cannot be mounted, and refuses any other', async () => {
  const at = folderWith({ 'tool/x': 'tool' });
  const broken = overlayOf(at, 'tool', { work: at('missing') });
  const gone = overlayOf(at, 'gone', { optional: true });
  const sandbox = await open(at, { overlays: [{ ...broken, optional: true }, gone] });
  expect(await sh(sandbox, 'cat x; touch y', at('tool'))).toMatchObject({ code: 1, stdout: 'tool' });
  await expect(open(at, { overlays: [broken] })).rejects.toMatchObject({
    name: 'Problem',
    message: `The sandbox could not open ${at('missing')}: No such file or directory`,
  });
});

namespaceTest("makes no mount point in the user's folders", async () => {
  const at = folderWith({ 'room/': '' });
  await expect(open(at, { binds: [{ from: at('room'), at: at('new') }] })).rejects.toThrow('make the mount point');
  expect(existsSync(at('new'))).toBe(false);
});

namespaceTest('does not let a step change its mounts', async () => {
  const at = folderWith({ 'hid/x': 'secret' });
  const sandbox = await open(at, { hidden: [at('hid')] });
  const script = `umount ${at('hid')}; mount -o remount,bind,rw ${at()}; cat ${at('hid/x')}; touch ${at('out')}`;
  expect((await sh(sandbox, script)).stdout).toBe('');
  expect(existsSync(at('out'))).toBe(false);
});

namespaceTest('reuses an overlay after its opener was killed, as an ordinary user', async () => {
  const at = folderWith({ 'lower/x': 'one\n' });
  const run = await bundled(at, 'run');
  const confinement = JSON.stringify(confinementIn(at, { overlays: [overlayOf(at, 'lower')], network: true }));
  const isRoot = process.getuid() === 0;
  if (isRoot) execFileSync('chown', ['-R', '1234:1234', at()]);
  const user = isRoot ? ['setpriv', '--reuid=1234', '--regid=1234', '--clear-groups'] : [];
  const inside = (script: string) => start([...user, process.execPath, run, confinement, 'sh', '-c', script]);

  const first = inside(`echo two >> ${at('lower/x')}; id -u; sleep 600`);
  await first.spoke;
  first.child.kill('SIGKILL');
  // The pipes close only when `sleep` has died too.
  expect((await first.ended).stdout).toBe(`${isRoot ? 1234 : process.getuid()}\n`);
  expect((await inside(`cat ${at('lower/x')}`).ended).stdout).toBe('one\ntwo\n');
  expect((await start([...user, 'rm', '-r', at('work')]).ended).code).toBe(0);
});

namespaceTest("lets root work on another user's files", async (context) => {
  context.skip(process.getuid() !== 0, 'Only for root');
  const at = folderWith({ 'lower/x': '' });
  execFileSync('chown', ['-R', '1234:1234', at('lower')]);
  const sandbox = await open(at, { overlays: [overlayOf(at, 'lower')] });
  const script = 'echo >> x && stat -c %u x && test ! -w /proc/sys/vm/swappiness';
  expect(await sh(sandbox, script, at('lower'))).toMatchObject({ code: 0, stdout: '1234\n' });
});
