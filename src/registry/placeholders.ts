import { RUNNER_TEMP, WORKSPACE } from '../workflow/event.ts';

const LATE_OUTPUT = /\$\{\{ steps\.late-(\d+)\.outputs\.([\w-]+) \}\}/g;
const LATE_VARIABLE = /\$\{\{ env\.(\w+) \}\}/g;

/** Stands for an output of the script with this number, until steps have ids. */
export function lateOutput(script: number, name: string): string {
  return `\${{ steps.late-${script}.outputs.${name} }}`;
}

export function lateOutputsIn(text: string): number[] {
  return [...text.matchAll(LATE_OUTPUT)].map(([, script]) => Number(script));
}

export function nameLateOutputs(text: string, idOf: (script: number) => string): string {
  return text.replace(LATE_OUTPUT, (_, script, name) => `\${{ steps.${idOf(Number(script))}.outputs.${name} }}`);
}

export function withoutLateOutputs(text: string): string {
  return text.replace(LATE_OUTPUT, '');
}

/** Stands for a variable that an earlier step computes. */
export function lateVariable(name: string): string {
  return `\${{ env.${name} }}`;
}

export function mentionsVariable(script: string, name: string): boolean {
  return [...script.matchAll(/\$\{?(\w+)/g)].some(([, mentioned]) => mentioned === name);
}

/** The workspace in a value of `env`, as this machine's. `RUNNER_TEMP` is left to the runner, as it differs by run. */
export function localValue(text: string, root: string): string {
  return text.replaceAll(WORKSPACE, () => root);
}

/** Puts shell variables for the runner's folders and for late variables, quoted so that a space in them is safe. */
export function localScript(script: string, env: Record<string, string>): string {
  const marks = new RegExp(`${WORKSPACE}|${RUNNER_TEMP}|${LATE_VARIABLE.source}|\\\\.|['"]|(?<!\\S)#.*`, 'g');
  let quote = '';
  const replaceMarks = (mark: string, late: string | undefined): string => {
    const name =
      { [WORKSPACE]: 'GITHUB_WORKSPACE', [RUNNER_TEMP]: 'RUNNER_TEMP' }[mark] ?? (late && late in env && late);
    // GitHub pastes the text, so the shell splits it into words.
    if (name && late && !quote) return `\${${name}}`;
    if (name) return { '': `"$${name}"`, '"': `\${${name}}` }[quote] ?? `'"$${name}"'`;
    // Inside quotes, `#` starts no comment.
    if (mark[0] === '#' && quote) return `#${mark.slice(1).replace(marks, replaceMarks)}`;
    if (mark === quote) quote = '';
    else if (!quote && (mark === '"' || mark === "'")) quote = mark;
    return mark;
  };
  return script.replace(marks, replaceMarks);
}
