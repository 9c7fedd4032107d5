import { programOf, type SimpleCommand } from '../../shell/command.ts';
import { leadingOptions, list } from '../../shell/options.ts';

const RUNNER_VALUED = list('-C --dir --cwd --filter -F --prefix --workspace');

/** The command itself, or the one that `pnpm tool`, `yarn run tool` and the like start from the dependencies. */
export function throughRunner(command: Pick<SimpleCommand, 'argv'>): string[] {
  if (!/^(?:npm|pnpm|yarn|bun)$/.test(programOf(command))) return command.argv;
  const { operands } = leadingOptions(command.argv.slice(1), RUNNER_VALUED);
  return /^(?:run|exec)$/.test(operands[0] ?? '') ? leadingOptions(operands.slice(1)).operands : operands;
}

/** The arguments, when the command runs agentguard. */
export function agentguardArguments(command: SimpleCommand): string[] | undefined {
  const argv = programOf(command) === 'node' ? leadingOptions(command.argv.slice(1)).operands : throughRunner(command);
  const isOurs = /(?:^|\/)agentguard(?:\.cmd|\/dist\/cli\.cjs)?$/.test(argv[0] ?? '');
  return isOurs ? argv.slice(1).filter((word) => word !== '--') : undefined;
}
