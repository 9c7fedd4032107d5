// Cargo and uv describe a workspace alike: `members` and `exclude`, in a table of the root's manifest.
import { posix } from 'node:path';
import { parse as parseToml } from 'smol-toml';
import { asStrings, type Files } from '../../shell/files.ts';
import { type Fields, fieldsOf } from '../../system/fields.ts';
import { foldersMatching, type Member, readMembers } from './members.ts';

export function readToml(files: Files, folder: string, name: string): Fields {
  return parseToml(files.read(posix.join(folder, name)) ?? '');
}

export function tomlMembers(files: Files, root: string, name: string, workspace: unknown): Member[] {
  const { members, exclude } = fieldsOf(workspace);
  const globs = [...asStrings(members), ...asStrings(exclude).map((glob) => `!${glob}`)];
  return readMembers(files, root, name, foldersMatching(files, root, name, globs));
}
