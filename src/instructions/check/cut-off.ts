import { readFileSync, statSync } from 'node:fs';
import { join, posix } from 'node:path';
import type { Finding } from '../../system/finding.ts';
import { foldersDownTo, skippedFolderOf } from '../discovery.ts';
import type { FileIndex } from './files.ts';
import { isSample } from './sources.ts';

const CODEX_LIMIT = 32 * 1024;
const CODEX_NAMES = ['AGENTS.override.md', 'AGENTS.md'];

/** Codex joins the files from the root down to where it was started, and drops what is past its limit without a word. */
export function checkCutOff(index: FileIndex): Finding[] {
  const configured = /^\s*project_doc_max_bytes\s*=\s*([\d_]+)/m.exec(index.read('.codex/config.toml') ?? '')?.[1];
  const limit = Number(configured?.replaceAll('_', '')) || CODEX_LIMIT;
  const fileIn = (folder: string): string[] =>
    CODEX_NAMES.map((name) => posix.join(folder, name))
      .filter((path) => index.read(path) !== undefined)
      .slice(0, 1);
  const sizeOf = (path: string): number => statSync(join(index.root, path)).size;
  const folders = new Set(CODEX_NAMES.flatMap((name) => index.filesNamed(name)).map((path) => posix.dirname(path)));

  return [...folders].flatMap(fileIn).flatMap((file): Finding[] => {
    if (skippedFolderOf(file) || isSample(file)) return [];
    const folder = posix.dirname(file);
    const above = foldersDownTo(folder).slice(0, -1).flatMap(fileIn);
    const room = Math.max(limit - above.reduce((sum, path) => sum + sizeOf(path), 0), 0);
    if (sizeOf(file) <= room) return [];
    const bytes = readFileSync(join(index.root, file));
    if (bytes.toString('utf8', room).trim() === '') return [];
    const line = bytes.toString('utf8', 0, room).split('\n').length;
    const amount = limit % 1024 === 0 ? `${limit / 1024} KiB` : `${limit} bytes`;
    const where = above.length > 0 ? ` when started in ${folder}, after ${above.join(' and ')},` : '';
    const message = `Codex stops reading at ${amount}, so${where} it cuts off the ${bytes.length - room} bytes from this line on`;
    // Whether anyone starts Codex in that folder is not known.
    const severity = sizeOf(file) > limit ? 'error' : 'warning';
    return [{ file, line, column: 1, code: 'truncated', severity, target: file, message }];
  });
}
