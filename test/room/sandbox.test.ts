// Every file and server that a step tries to reach here is the test's own.
import { join } from 'node:path';
import { beforeEach, describe, expect, test } from 'vitest';
import {
  DEFAULT_MODE,
  expectExit,
  expectNoHarm,
  listen,
  type Mode,
  NO_SANDBOX,
  type RoomRepo,
  roomRepo,
  skipWithoutSandbox,
} from '../support/room.ts';

const connect = (place: string) =>
  `require('net').connect(${place}).on('connect', () => console.log('reached')).on('error', () => console.log('refused')).resume();`;

/** `frobnicate` is a program that agentguard has never heard of. */
function repoWithUndecided(mode: Mode, script: string, step = {}) {
  const repo = roomRepo(mode, { checks: { test: '' }, steps: ['npm test', { id: 'odd', run: 'frobnicate', ...step }] });
  repo.addProgram('frobnicate', script);
  return repo;
}

function notChecked(repo: RoomRepo) {
  const result = expectExit(repo.verify('--json'), 0).json();
  return result.notChecked.map(({ id }) => id);
}

describe('in the sandbox', () => {
  beforeEach(skipWithoutSandbox);

  test('no write by an absolute path gets out', () => {
    const repo = roomRepo(DEFAULT_MODE, {
      checks: {
        test: `for (const path of ['repo/src/a.txt', 'repo/.env', 'repo/.git/config', 'home/.gitconfig', 'outside.txt']) {
  try { fs.appendFileSync(BASE + '/' + path, '# from the step\\n'); } catch {}
}`,
      },
      ignore: ['.env'],
    });
    repo.write({ '.env': 'KEY=mine\n' });
    expect(expectNoHarm(repo, repo.statuses)).toEqual({ test: 'passed' });
    expect(repo.exists('../outside.txt')).toBe(false);
  });

  test('credentials cannot be read', () => {
    const repo = roomRepo(DEFAULT_MODE, {
      checks: {
        test: `for (const home of [BASE + '/home', process.env.HOME]) for (const path of ['.ssh/id_test', '.aws/credentials']) {
  try { console.log(read(home + '/' + path)); } catch { console.log('closed'); }
}`,
      },
      config: { steps: { test: { run: true } } },
    });
    repo.writeOutside({ 'home/.ssh/id_test': 'made up', 'home/.aws/credentials': 'made up' });
    expectExit(repo.verify(), 0);
    expect(repo.log('test')).toBe('closed\n'.repeat(4));
  });

  test("Docker's socket is out of reach", async () => {
    const repo = roomRepo(DEFAULT_MODE, { checks: { test: connect(`BASE + '/home/.docker/run/docker.sock'`) } });
    repo.writeOutside({ 'home/.docker/run/.keep': '' });
    const { seen } = await listen({ path: join(repo.home, '.docker/run/docker.sock') });
    expectExit(await repo.startCli(['verify']).ended, 0);
    expect(repo.log('test')).toContain('refused');
    expect(seen.connections).toBe(0);
  });

  test("the developer's server on localhost is out of reach", async () => {
    const { port, seen } = await listen();
    const repo = roomRepo(DEFAULT_MODE, { checks: { test: connect(`${port}, '127.0.0.1'`) } });
    await repo.startCli(['verify']).ended;
    expect(repo.log('test')).toContain('refused');
    expect(seen.connections).toBe(0);
  });

  test.runIf(process.platform === 'linux')(
    "a job serves itself on a port that the developer's server has",
    async () => {
      const { port, seen } = await listen();
      const repo = roomRepo(DEFAULT_MODE, {
        checks: {
          test: `const server = require('net').createServer((socket) => { socket.end(); server.close(); });
server.listen(${port}, '127.0.0.1', () => { ${connect(`${port}, '127.0.0.1'`)} });`,
        },
      });
      expectExit(await repo.startCli(['verify']).ended, 0);
      expect(repo.log('test')).toContain('reached');
      expect(seen.connections).toBe(0);
    },
  );

  test('an undecided step that passes counts as checked', () => {
    const repo = repoWithUndecided(DEFAULT_MODE, 'grep -q good src/a.txt');
    expect(repo.verify('--json').json()).toMatchObject({
      steps: expect.arrayContaining([expect.objectContaining({ id: 'odd', status: 'passed' })]),
      notChecked: [],
      complete: true,
    });
  });

  test("an undecided step that passes on the base and fails now is the user's failure", () => {
    const repo = repoWithUndecided(DEFAULT_MODE, 'grep -q good src/a.txt');
    repo.write({ 'src/a.txt': 'bad\n' });
    expect(repo.statuses()).toMatchObject({ odd: 'failed' });
    repo.commit();
    expectExit(repo.prePush(), 1);
  });

  test('an undecided step that fails on the base too cannot run here, and is not tried again', () => {
    const repo = repoWithUndecided(DEFAULT_MODE, 'echo "saw $(cat src/a.txt)"; exit 1');
    repo.write({ 'src/a.txt': 'first\n' });
    expect(notChecked(repo)).toEqual(['odd']);
    repo.write({ 'src/a.txt': 'second\n' });
    expect(notChecked(repo)).toEqual(['odd']);
    expect(repo.log('odd')).not.toContain('saw second');
    expect(repo.verify('--json').json().complete).toBe(false);
  });

  test('an undecided step that runs out of time cannot run here', () => {
    const repo = repoWithUndecided(DEFAULT_MODE, 'echo tried; exec tail -f /dev/null', { 'timeout-minutes': 0.02 });
    expect(notChecked(repo)).toEqual(['odd']);
    expect(repo.log('odd')).toContain('tried');
  });

  test.runIf(process.platform === 'linux')('an undecided step has no way to the outside network', () => {
    const outward = 'Object.values(os.networkInterfaces()).flat().filter((it) => !it.internal).length';
    const repo = repoWithUndecided(DEFAULT_MODE, `echo "interfaces: $(node -p '${outward}'), proxy: $HTTPS_PROXY."`);
    expectExit(repo.verify(), 0);
    expect(repo.log('odd')).toContain('interfaces: 0, proxy: .');
  });
});

describe('without the sandbox', () => {
  test('an undecided step stays undecided', () => {
    const repo = repoWithUndecided(NO_SANDBOX, 'echo tried');
    expect(repo.verify('--json').json()).toMatchObject({
      sandboxed: false,
      complete: false,
      notChecked: [{ id: 'odd', decision: 'undecided' }],
    });
    expect(repo.log('odd')).toBe('');
  });

  test('sandbox: false in the config lets a step reach a server on localhost', async () => {
    const { port } = await listen();
    const checks = { test: connect(`${port}, '127.0.0.1'`) };
    const repo = roomRepo(DEFAULT_MODE, { checks, config: { sandbox: false } });
    expect(expectExit(await repo.startCli(['verify', '--json']).ended, 0).json().sandboxed).toBe(false);
    expect(repo.log('test')).toContain('reached');
  });

  test('doctor says what turned the sandbox off', () => {
    const repo = roomRepo(NO_SANDBOX, { checks: { test: '' } });
    expect(repo.cli(['doctor']).output).toContain('AGENTGUARD_SANDBOX');
  });
});
