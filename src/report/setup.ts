import type { Change } from '../setup/apply.ts';
import type { Finding } from '../setup/edit.ts';
import type { SetupPlan } from '../setup/init.ts';
import { inline, shortList } from '../system/text.ts';
import type { Colors } from './text.ts';

function verbOf({ before, text }: Change): string {
  return text === undefined ? 'remove' : before === undefined ? 'create' : 'change';
}

export function setupText({ changes, actions }: SetupPlan, dryRun: boolean, colors: Colors): string {
  if (changes.length + actions.length === 0) return 'Nothing to change.';
  const width = Math.max(0, ...changes.map(({ path }) => path.length));
  return [
    colors.bold(dryRun ? 'A dry run, so nothing was written. It would:' : 'Done:'),
    ...changes.map((change) => `  ${verbOf(change)} ${inline(change.path).padEnd(width)}  ${colors.dim(change.why)}`),
    ...actions.map(({ summary }) => `  ${inline(summary)}`),
  ].join('\n');
}

export function findingsText(findings: readonly Finding[], colors: Colors): string {
  const marks = { ok: colors.green('✓'), warning: colors.yellow('!'), fault: colors.red('✗') };
  return findings
    .map(({ level, message, mend }) => `${marks[level]} ${inline(message)}${mend ? `\n  Mend: ${inline(mend)}` : ''}`)
    .join('\n');
}

export function hookStepsText(beforeCommit: readonly string[]): string {
  const commit = beforeCommit.length > 0 ? shortList(beforeCommit, 10) : 'only the branch guard';
  return `Before a commit: ${commit}. Before a push: whatever is still owed.`;
}
