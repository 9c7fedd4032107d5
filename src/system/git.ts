import { type SpawnSyncReturns, spawn, spawnSync } from 'node:child_process';
import { errorCode, Problem } from './problem.ts';
import { withStdin } from './stdin-file.ts';

/** What `git rev-parse --local-env-vars` lists. Hooks inherit these, and they point Git at the hook's repository. */
export const GIT_LOCAL_VARIABLES: readonly string[] = [
  'GIT_ALTERNATE_OBJECT_DIRECTORIES',
  'GIT_COMMON_DIR',
  'GIT_CONFIG',
  'GIT_CONFIG_COUNT',
  'GIT_CONFIG_PARAMETERS',
  'GIT_DIR',
  'GIT_GRAFT_FILE',
  'GIT_IMPLICIT_WORK_TREE',
  'GIT_INDEX_FILE',
  'GIT_INTERNAL_SUPER_PREFIX',
  'GIT_NO_REPLACE_OBJECTS',
  'GIT_OBJECT_DIRECTORY',
  'GIT_PREFIX',
  'GIT_REPLACE_REF_BASE',
  'GIT_SHALLOW_FILE',
  'GIT_WORK_TREE',
];

export interface GitOptions {
  input?: string | Buffer;
  /** Added to the inherited environment. `undefined` removes a variable. */
  env?: NodeJS.ProcessEnv;
}

/** For Git calls in any repository but the one whose hook is running. */
export const OTHER_REPOSITORY: NodeJS.ProcessEnv = Object.fromEntries(
  GIT_LOCAL_VARIABLES.map((name) => [name, undefined]),
);

// A file-system monitor is a program that the repository's config names, and its answers can be stale.
const SETTINGS = ['-c', 'core.fsmonitor=false'];

let timeout: number | undefined;

/** Ends any Git process that takes longer, for hooks that must answer even on a hung disk. */
export function limitGit(ms: number | undefined): void {
  timeout = ms;
}

function tookTooLong(): Problem {
  return new Problem(`Git took longer than ${(timeout ?? 0) / 1000} s`);
}

function environment(options: GitOptions): NodeJS.ProcessEnv {
  return { ...process.env, GIT_OPTIONAL_LOCKS: '0', ...options.env };
}

/** Git's output and exit code. Throws a Problem only when Git does not start or end. */
export function gitResult(cwd: string, args: readonly string[], options: GitOptions): SpawnSyncReturns<Buffer> {
  const result = withStdin(options.input, (stdin) =>
    spawnSync('git', [...SETTINGS, ...args], {
      cwd,
      stdio: [stdin, 'pipe', 'pipe'],
      env: environment(options),
      maxBuffer: Number.POSITIVE_INFINITY,
      timeout,
      killSignal: 'SIGKILL',
    }),
  );
  if (errorCode(result.error) === 'ETIMEDOUT') throw tookTooLong();
  if (result.error) throw notStarted(result.error);
  return result;
}

function notStarted(error: Error): Problem {
  return new Problem(`could not start Git (${error.message})`, { next: 'Install Git and put it on PATH.' });
}

function failed(args: readonly string[], stderr: Buffer): Problem {
  return new Problem(`\`git ${args.slice(0, 4).join(' ')}\` failed: ${stderr.toString().trim()}`);
}

/** Git's output as bytes. Throws a Problem when Git fails. */
export function gitBytes(cwd: string, args: readonly string[], options: GitOptions = {}): Buffer {
  const result = gitResult(cwd, args, options);
  if (result.status !== 0) throw failed(args, result.stderr);
  return result.stdout;
}

/** Git's output without its last newline. Throws a Problem when Git fails. */
export function git(cwd: string, args: readonly string[], options: GitOptions = {}): string {
  return gitBytes(cwd, args, options).toString().replace(/\n$/, '');
}

/** For questions that Git answers with its exit code: `undefined` when that is not 0. */
export function tryGit(cwd: string, args: readonly string[], options: GitOptions = {}): string | undefined {
  const result = gitResult(cwd, args, options);
  return result.status === 0 ? result.stdout.toString().replace(/\n$/, '') : undefined;
}

/** Like `gitBytes`, for calls that should overlap other work. */
export function gitInBackground(cwd: string, args: readonly string[], env?: NodeJS.ProcessEnv): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const child = spawn('git', [...SETTINGS, ...args], {
      cwd,
      env: environment({ env }),
      stdio: ['ignore', 'pipe', 'pipe'],
      timeout,
      killSignal: 'SIGKILL',
    });
    child.on('exit', () => child.killed && reject(tookTooLong()));
    const stdout: Buffer[] = [];
    const stderr: Buffer[] = [];
    child.stdout.on('data', (chunk: Buffer) => stdout.push(chunk));
    child.stderr.on('data', (chunk: Buffer) => stderr.push(chunk));
    child.on('error', (error) => reject(notStarted(error)));
    child.on('close', (status) =>
      status === 0 ? resolve(Buffer.concat(stdout)) : reject(failed(args, Buffer.concat(stderr))),
    );
  });
}
