import type { Command } from 'commander';
import { examples } from '../output.ts';

export function register(program: Command): void {
  program
    .command('hook')
    .description('What the wiring calls: a Git hook, an agent client, or the portable protocol')
    .argument('<target>', 'git, claude, codex, cursor, gemini, copilot, opencode, pi or portable')
    .argument('[args...]', "after git: the hook's name and its arguments")
    .allowUnknownOption()
    .addHelpText(
      'after',
      examples('agentguard hook git pre-commit', `echo '{"event":"plan"}' | agentguard hook portable`),
    )
    .action(async (target: string, args: string[]) => {
      const { runHook } = await import('../../hook/run.ts');
      await runHook([target, ...args]);
    });
}
