import { programOf, resolvePath, type SimpleCommand } from '../../shell/command.ts';
import { pathInRepository } from '../../shell/files.ts';
import { list, optionValues, parseArguments } from '../../shell/options.ts';
import { managerCall } from '../../shell/package-managers.ts';
import type { Reading } from './reading.ts';
import type { RepositoryView } from './types.ts';

const VALUED = list(
  '-C --dir --cwd -F --filter --reporter --registry --mode --network-timeout --cache-folder --store-dir',
);
const RUNS_NO_SCRIPTS =
  /^(--ignore-scripts(=true)?|(--mode=)?skip-builds?|--(package-lock|lockfile)-only|--global|-[a-z]?g)$/;

/** Where a command installs the packages that a manifest names. */
function installFolder(command: SimpleCommand): string | undefined {
  if (command.argv.some((word) => RUNS_NO_SCRIPTS.test(word))) return undefined;
  if (/^(ni|nci)$/.test(programOf(command))) return command.cwd;
  const call = managerCall(command);
  if (!call || !/^(ci|i|install|clean-install)$/.test(call.verb)) return undefined;
  // Only npm reads its options wherever they stand.
  const rest = parseArguments(call.operands, VALUED);
  return rest.operands.length === 0
    ? optionValues(rest, '-C', '--dir', '--cwd').reduce(resolvePath, call.cwd)
    : undefined;
}

/** The folders, from the root, in which a script installs packages and lets their lifecycle scripts run. */
export function installsOf({ reached }: Reading, { root }: RepositoryView): string[] {
  const folders = reached.flatMap(({ command }) => installFolder(command) ?? []);
  return [...new Set(folders.flatMap((folder) => pathInRepository(root, folder, '.') ?? []))];
}
