import type { Command } from 'commander';
import { examples, print, printJson } from '../output.ts';

export function register(program: Command): void {
  program
    .command('plan')
    .description('List each CI step, whether it runs here, and why; run nothing')
    .argument('[paths...]', 'plan only what these files need')
    .option('--changed', 'plan only what the changes since the base need')
    .option('--json', 'print one JSON document')
    .addHelpText('after', examples('agentguard plan', 'agentguard plan --changed', 'agentguard plan src/a.ts --json'))
    .action(async (paths: string[], { changed, json = false }: { changed?: boolean; json?: boolean }) => {
      const { makePlan } = await import('../../verify/plan.ts');
      const { plan, scope } = await makePlan({ changed, paths }, { listFiles: json });
      if (json) return printJson(plan);
      const [{ planText, undecidedText }, { colorsFor }] = await Promise.all([
        import('../../report/plan.ts'),
        import('../../report/text.ts'),
      ]);
      const colors = colorsFor(process.stdout);
      if (!scope) return print(planText(plan, colors));
      const { formatScope } = await import('../../report/scope.ts');
      print([formatScope(scope).trimEnd(), undecidedText(plan, colors)].filter(Boolean).join('\n\n'));
    });
}
