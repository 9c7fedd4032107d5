// A throwaway repository for benchmarks, with its own HOME and a small environment.
import { spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { delimiter, dirname, join, resolve } from 'node:path';

export const PROJECT = resolve(import.meta.dirname, '../../..');
export const CLI = join(PROJECT, 'dist/cli.cjs');
const HOOK = join(PROJECT, 'dist/hook.cjs');

export interface Invocation {
  input?: string;
  env?: NodeJS.ProcessEnv;
  /** The exit code that makes the timing count; 0 unless given. */
  expect?: number | 'failure' | 'any';
}

export class Workspace {
  readonly base: string;
  readonly dir: string;
  /** Without NODE_EXTRA_CA_CERTS, which would slow every Node start. */
  readonly env: NodeJS.ProcessEnv;

  constructor(base: string) {
    this.base = base;
    this.dir = join(base, 'repo');
    const [HOME, TMPDIR] = [join(base, 'home'), join(base, 'tmp')];
    for (const folder of [this.dir, HOME, TMPDIR]) fs.mkdirSync(folder, { recursive: true });
    fs.writeFileSync(join(HOME, '.gitconfig'), '[user]\nname = Bench\nemail = bench@example.com\n[gc]\nauto = 0\n');
    this.env = { PATH: `${dirname(process.execPath)}${delimiter}${process.env.PATH}`, HOME, TMPDIR, LANG: 'C.UTF-8' };
  }

  path(path: string) {
    return join(this.dir, path);
  }

  read(path: string) {
    return fs.readFileSync(this.path(path), 'utf8');
  }

  /** Objects are written as JSON. */
  write(files: Record<string, string | object>) {
    for (const [path, content] of Object.entries(files)) {
      fs.mkdirSync(dirname(this.path(path)), { recursive: true });
      fs.writeFileSync(
        this.path(path),
        typeof content === 'string' ? content : `${JSON.stringify(content, null, 2)}\n`,
      );
    }
  }

  /** Throws on an unexpected exit code, so that a quick crash never counts as a quick run. */
  run(argv: string[], { input = '', env, expect = 0 }: Invocation = {}) {
    const options = { cwd: this.dir, env: { ...this.env, ...env }, input, maxBuffer: 2 ** 29 };
    const { status, stdout, stderr, error } = spawnSync(argv[0], argv.slice(1), { ...options, encoding: 'utf8' });
    if (error && status === null) throw error;
    if (!(expect === 'any' || status === expect || (expect === 'failure' && status !== 0))) {
      throw new Error(`${argv.join(' ')} exited with ${status}:\n${(stdout + stderr).slice(-3000)}`);
    }
    return { status, stdout, stderr };
  }

  cli(args: string[], invocation?: Invocation) {
    return this.run([process.execPath, CLI, ...args], invocation);
  }

  /** The small bundle that Git hooks and agent clients call. */
  hook(args: string[], invocation?: Invocation) {
    return this.run([process.execPath, HOOK, ...args], invocation);
  }

  /** The yardstick for start-up targets. */
  bareNode() {
    return this.run([process.execPath, '-e', '0']);
  }

  git(...args: string[]) {
    return this.run(['git', ...args]).stdout.trim();
  }

  commit(message = 'change') {
    this.git('add', '-A');
    this.git('commit', '-q', '--allow-empty', '--no-verify', '-m', message);
  }

  /** Gives the repository a bare `origin` of its own that holds HEAD as `main`. */
  addOrigin() {
    const origin = join(this.base, 'origin.git');
    this.git('clone', '-q', '--bare', '--shared', '.', origin);
    this.git('-C', origin, 'update-ref', 'refs/heads/main', this.git('rev-parse', 'HEAD'));
    this.git('-C', origin, 'symbolic-ref', 'HEAD', 'refs/heads/main');
    this.git('config', 'remote.origin.url', origin);
    this.git('config', 'remote.origin.fetch', '+refs/heads/*:refs/remotes/origin/*');
    this.git('fetch', '-q', 'origin');
    this.git('remote', 'set-head', 'origin', 'main');
  }
}
