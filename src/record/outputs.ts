import { existsSync, lstatSync } from 'node:fs';
import { join, relative } from 'node:path';
import { digest } from '../system/hash.ts';
import type { Repo } from '../system/repo.ts';
import { type StateFile, stateFile } from '../system/state.ts';
import { ignoredOnDisk } from '../tree/ignored.ts';
import { filesUnder, stampOf } from './stamp.ts';

/** What a writing task left among the ignored files, the last time that it ran in a folder. */
interface Outputs {
  /** Which of the task's passes wrote it. */
  key: string;
  /** Ignored files and folders that it wrote in, and a digest of them. */
  written: string[];
  digest: string;
  /** The other ignored paths: an incremental build may have found its output there already. */
  others: string[];
}

export interface Writer {
  /** Which task it is, whatever the content. */
  identity: string;
  key: string;
}

const NOT_OUTPUT = /(^|\/)(node_modules|\.agentguard|\.?venv|__pycache__|\.turbo|\.nx)(\/|$)|\.log$/;
const MAX_FILES_TOLD_APART = 500;
/** File times come from a coarser clock than ours. */
export const CLOCK_SLACK_MS = 20;

function outputsFile(repo: Repo, folder: string, identity: string): StateFile<Outputs> {
  return stateFile(repo, `cache/outputs-${digest(folder, identity)}`, 1);
}

function filesIn(folder: string, path: string): string[] {
  return filesUnder(join(folder, path), ['node_modules']);
}

function digestOf(folder: string, paths: readonly string[]): string {
  return digest(paths.flatMap((path) => filesIn(folder, path)).map((file) => `${file} ${stampOf(file)}`));
}

/** Call before the task starts: if it fails or is killed, its output is half done. */
export function forgetOutputs(repo: Repo, folder: string, identity: string): void {
  outputsFile(repo, folder, identity).remove();
}

/** Gives the ignored paths that the task wrote. A small folder that also holds older files counts file by file. */
export function noteOutputs(repo: Repo, folder: string, { identity, key }: Writer, startedAt: number): string[] {
  const isNew = (file: string): boolean =>
    (lstatSync(file, { throwIfNoEntry: false })?.ctimeMs ?? 0) >= startedAt - CLOCK_SLACK_MS;
  const ignored = ignoredOnDisk(repo, folder).filter((path) => !NOT_OUTPUT.test(path));
  const written = ignored.filter((path) => filesIn(folder, path).some(isNew));
  const others = ignored.filter((path) => !written.includes(path));
  outputsFile(repo, folder, identity).tryWrite({ key, written, digest: digestOf(folder, written), others });
  return written.flatMap((path) => {
    const files = filesIn(folder, path);
    if (files.length > MAX_FILES_TOLD_APART || files.every(isNew)) return path;
    return files.filter(isNew).map((file) => relative(folder, file));
  });
}

/** Whether the folder still holds what the task wrote for this very content; `none` when it was seen to leave nothing. */
export function outputState(repo: Repo, folder: string, { identity, key }: Writer): 'intact' | 'gone' | 'none' {
  const outputs = outputsFile(repo, folder, identity).read();
  if (outputs?.key !== key) return 'gone';
  if (outputs.written.length === 0) return 'none';
  const isThere = outputs.others.every((path) => existsSync(join(folder, path)));
  return isThere && outputs.digest === digestOf(folder, outputs.written) ? 'intact' : 'gone';
}
