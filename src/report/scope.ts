import { count, firstLine, inline, shortList } from '../system/text.ts';
import type { Scope } from '../verify/scope/scope.ts';

/** `--json` has all of it. */
const LONGEST_COMMAND = 400;

/** What the scope starts from, in one line. */
export function scopeHeading({ source, files }: Scope): string {
  if (source === 'everything') return 'There is no base to compare with, so everything is checked.';
  if (files.length === 0 && source === 'paths') return 'These paths hold no file that CI would see.';
  if (files.length === 0) return 'No file has changed since the base or the last pass.';
  return `${count(files.length, source === 'paths' ? 'file' : 'changed file')}: ${shortList(files)}`;
}

/** For `plan`: why each step is in or out, and the commands that would run. */
export function formatScope(scope: Scope): string {
  const width = Math.max(0, ...scope.verdicts.map(({ id }) => id.length));
  const lines = scope.verdicts.flatMap(({ id, extent, reason }) => {
    const command = scope.steps.find((step) => step.id === id)?.command.trim() ?? '';
    const label = { whole: 'whole', narrowed: 'part ', none: 'out  ' }[extent];
    const commands = command ? command.split('\n').map((line) => `       $ ${firstLine(line, LONGEST_COMMAND)}`) : [];
    return [`${label}  ${id.padEnd(width)}  ${inline(reason)}`, ...commands];
  });
  return `${[scopeHeading(scope), '', ...lines].join('\n')}\n`;
}
