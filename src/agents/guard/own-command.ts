import { programOf, type SimpleCommand } from '../../shell/command.ts';
import { leadingOptions } from '../../shell/options.ts';
import { managerCall } from '../../shell/package-managers.ts';

/** The command itself, or the one that `pnpm tool`, `yarn run tool` and the like start from the dependencies. */
export function throughRunner(command: SimpleCommand): string[] {
  const call = managerCall(command);
  return call?.verb === 'run' || call?.verb === 'exec' ? call.operands : command.argv;
}

/** The arguments, when the command runs agentguard. */
export function agentguardArguments(command: SimpleCommand): string[] | undefined {
  const argv = programOf(command) === 'node' ? leadingOptions(command.argv.slice(1)).operands : throughRunner(command);
  const isOurs = /(?:^|\/)agentguard(?:\.cmd|\/dist\/cli\.cjs)?$/.test(argv[0] ?? '');
  return isOurs ? argv.slice(1).filter((word) => word !== '--') : undefined;
}
