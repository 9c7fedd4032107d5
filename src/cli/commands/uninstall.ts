import type { Command } from 'commander';
import { setupText } from '../../report/setup.ts';
import { colorsFor } from '../../report/text.ts';
import { openRepo, STATE_FOLDER } from '../../system/repo.ts';
import { examples, print } from '../output.ts';

export function register(program: Command): void {
  program
    .command('uninstall')
    .description('Take out what init added, and put back the hooks that were there')
    .option('--dry-run', 'say what would change, and write nothing')
    .addHelpText('after', examples('agentguard uninstall --dry-run'))
    .action(async ({ dryRun = false }: { dryRun?: boolean }) => {
      const { applyUninstall, irreplaceableState, planUninstall } = await import('../../setup/uninstall.ts');
      const repo = openRepo();
      const plan = planUninstall(repo);
      if (!dryRun) applyUninstall(repo, plan);
      print(setupText(plan, dryRun, colorsFor(process.stdout)));
      const kept = irreplaceableState(repo);
      if (kept.length > 0) print(`${STATE_FOLDER}/ stays, because it holds work of yours: ${kept.join(', ')}.`);
    });
}
