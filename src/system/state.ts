import { lstatSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { writeByRename } from './files.ts';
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
  const write = (data: Data): void => writeState(repo, name, JSON.stringify({ version, data }));
  return {
    read() {
      try {
        const stored = JSON.parse(readFileSync(path, 'utf8'));
        return stored.version === version ? (stored.data ?? undefined) : undefined;
      } catch {
        return undefined;
      }
    },
    write,
    tryWrite: (data) => unlessDiskRefuses(() => write(data)),
    remove: () => rmSync(path, { force: true, recursive: true }),
  };
}

export function writeState(repo: Repo, name: string, content: string | Uint8Array): void {
  withStatePath(repo, name, (path) => writeByRename(path, content));
}

/** Makes the folders for a path under `.agentguard/`, and turns a refusal by the disk into a Problem. */
export function withStatePath<Result>(repo: Repo, name: string, use: (path: string) => Result): Result {
  try {
    const ignoreFile = join(repo.stateDir, '.gitignore');
    if (lstatSync(repo.stateDir, { throwIfNoEntry: false })?.isSymbolicLink()) {
      throw new Problem(`${STATE_FOLDER} is a link`, { next: 'Remove the link; agentguard makes the folder itself.' });
    }
    if (lstatSync(ignoreFile, { throwIfNoEntry: false })?.size !== 2) writeByRename(ignoreFile, '*\n');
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

/** Outside every repository: trust decisions and the user's own skills. */
export function userConfigDir(): string {
  return join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'agentguard');
}
