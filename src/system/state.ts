import { lstatSync, mkdirSync, readdirSync, rmSync, utimesSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { attempt } from './attempt.ts';
import { isLink, readTextFile, writeByRename } from './files.ts';
import { errorCode, Problem } from './problem.ts';
import { type Repo, STATE_FOLDER } from './repo.ts';

/** One JSON file under `.agentguard/`. Its name has no extension, so that no formatter or test runner picks it up. */
export interface StateFile<Data> {
  /** `undefined` when the file is absent, unreadable or of another format version. */
  read(): Data | undefined;
  /** Throws a Problem when the disk refuses. */
  write(data: Data): void;
  /** For caches: a full disk or a read-only folder only costs time. */
  tryWrite(data: Data): void;
  remove(): void;
}

export function stateFile<Data>(repo: Repo, name: string, version: number | string): StateFile<Data> {
  const path = join(repo.stateDir, name);
  // The length shows damage that still parses. A checksum would cost every hook the loading of node:crypto.
  const headerFor = (json: string): string => `{"version":${JSON.stringify(version)},"length":${json.length},"data":`;
  const write = (data: Data): void => {
    const json = JSON.stringify(data ?? null);
    writeState(repo, name, `${headerFor(json)}${json}}`);
  };
  return {
    read() {
      const text = attempt(() => readTextFile(path)) ?? '';
      const json = text.slice(text.indexOf('"data":') + '"data":'.length, -1);
      return text.startsWith(headerFor(json)) ? (attempt(() => JSON.parse(json)) ?? undefined) : undefined;
    },
    write,
    tryWrite: (data) => unlessDiskRefuses(() => write(data)),
    remove: () => rmSync(path, { force: true, recursive: true }),
  };
}

export function writeState(repo: Repo, name: string, content: string | Uint8Array): void {
  withStatePath(repo, name, (path) => replaceFile(path, content));
}

/** A folder in a state file's place is damage like any other. */
function replaceFile(path: string, content: string | Uint8Array): void {
  if (lstatSync(path, { throwIfNoEntry: false })?.isDirectory()) rmSync(path, { recursive: true });
  writeByRename(path, content);
}

/** Makes the folders for a path under `.agentguard/`, and turns a refusal by the disk into a Problem. */
export function withStatePath<Result>(repo: Repo, name: string, use: (path: string) => Result): Result {
  try {
    const ignoreFile = join(repo.stateDir, '.gitignore');
    if (isLink(repo.stateDir)) {
      throw new Problem(`${STATE_FOLDER} is a link`, { next: 'Remove the link; agentguard makes the folder itself.' });
    }
    if (readTextFile(ignoreFile) !== '*\n') replaceFile(ignoreFile, '*\n');
    const path = join(repo.stateDir, name);
    mkdirSync(dirname(path), { recursive: true });
    return use(path);
  } catch (error) {
    const code = errorCode(error);
    if (!code) throw error;
    throw new Problem(`could not write ${STATE_FOLDER}/${name} (${code})`, {
      next: code === 'ENOSPC' ? 'Free some disk space.' : `Make ${STATE_FOLDER}/ a folder that you can write to.`,
    });
  }
}

export function unlessDiskRefuses(write: () => void): void {
  try {
    write();
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
  }
}

/** Marks a state file as in use, so that pruning spares it. False when it is not there. */
export function touchState(repo: Repo, name: string): boolean {
  try {
    utimesSync(join(repo.stateDir, name), new Date(), new Date());
    return true;
  } catch {
    return false;
  }
}

const HOUR_MS = 3_600_000;

/** Removes a state folder's files, oldest first, past an age or a total size. At most hourly, and none that young. */
export function pruneState(repo: Repo, folder: string, limits: { days: number; bytes?: number }): void {
  const now = Date.now();
  const marker = `${folder}/.pruned`;
  const timeOf = (name: string): number =>
    lstatSync(join(repo.stateDir, name), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  if (now - timeOf(marker) < HOUR_MS) return;
  writeState(repo, marker, '');
  const files = readdirSync(join(repo.stateDir, folder))
    .map((name) => join(repo.stateDir, folder, name))
    .map((path) => ({ path, stats: lstatSync(path, { throwIfNoEntry: false }) }))
    .map(({ path, stats }) => ({ path, size: stats?.size ?? 0, age: now - (stats?.mtimeMs ?? now) }))
    .sort((a, b) => a.age - b.age);
  let total = 0;
  for (const { path, size, age } of files) {
    total += size;
    const expired = age > limits.days * 24 * HOUR_MS || total > (limits.bytes ?? Number.POSITIVE_INFINITY);
    if (expired && age > HOUR_MS) rmSync(path, { force: true, recursive: true });
  }
}

/** Outside every repository: trust decisions and the user's own skills. */
export function userConfigDir(): string {
  return join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'agentguard');
}
