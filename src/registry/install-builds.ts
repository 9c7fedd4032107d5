import { posix } from 'node:path';
import { asRecord, type Files, readJson } from '../shell/files.ts';
import type { Piece, ScriptInput } from './judge/types.ts';

const INSTALL = /^(npm (ci|i|install|clean-install)|(pnpm|bun) (i|install)|yarn( install)?)( +--?[\w=-]+)*$/;
/** What `init` appends to a `prepare` script. */
const WIRING = /( && )?\(agentguard init[^)]*\)/;

/**
 * The builds that a skipped install would have run through the project's own lifecycle scripts. Without them, later
 * checks would read the output of some older tree.
 */
export function buildsOfInstall(
  piece: Piece,
  input: ScriptInput,
  files: Files,
  judge: (input: ScriptInput) => Piece[],
): Piece[] {
  const command = piece.command.trim();
  if (piece.kind !== 'setup' || !INSTALL.test(command) || command.includes('--ignore-scripts')) return [];
  const scripts = asRecord(readJson(files, posix.join(input.cwd, 'package.json'))?.scripts);
  return [scripts?.postinstall, scripts?.prepare]
    .filter((script) => typeof script === 'string')
    .flatMap((script) => judge({ ...input, script: script.replace(WIRING, ''), names: [] }))
    .filter(({ decision, kind }) => decision === 'run' && kind === 'build')
    .map((build) => ({ ...build, lineOffset: piece.lineOffset, reason: "CI's install runs this build" }));
}
