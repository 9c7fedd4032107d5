import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readTextFile } from '../system/files.ts';
import { Problem } from '../system/problem.ts';

/** What a step hands to later ones through `$GITHUB_ENV`, `$GITHUB_PATH` and `$GITHUB_OUTPUT`. */
export interface Exports {
  env: Record<string, string>;
  /** The first wins. */
  path: string[];
  outputs: Record<string, string>;
}

export const FILE_VARIABLES = ['GITHUB_ENV', 'GITHUB_PATH', 'GITHUB_OUTPUT', 'GITHUB_STATE', 'GITHUB_STEP_SUMMARY'];

/** Makes the empty files in `folder`, and gives the variables that name them. */
export function createExportFiles(folder: string): Record<string, string> {
  for (const name of FILE_VARIABLES) writeFileSync(join(folder, name), '');
  return Object.fromEntries(FILE_VARIABLES.map((name) => [name, join(folder, name)]));
}

export function readExports(folder: string): Exports {
  const read = (name: string): string => readTextFile(join(folder, name)) ?? '';
  // GitHub refuses this one too.
  const { NODE_OPTIONS: _refused, ...env } = parseAssignments(read('GITHUB_ENV'));
  const path = read('GITHUB_PATH').split(/\r?\n/).filter(Boolean).reverse();
  return { env, path, outputs: parseAssignments(read('GITHUB_OUTPUT')) };
}

/** Lines of `name=value`, or `name<<END` with the value on the lines up to `END`. */
export function parseAssignments(text: string): Record<string, string> {
  const values = new Map<string, string>();
  const lines = text.split(/\r?\n/);
  for (let at = 0; at < lines.length; at++) {
    const [, name, operator, rest = ''] = /^(.+?)(=|<<)(.*)$/.exec(lines[at] ?? '') ?? [];
    if (!name) continue;
    const end = operator === '=' ? at : lines.indexOf(rest, at + 1);
    if (end < 0) break;
    values.set(name, operator === '=' ? rest : lines.slice(at + 1, end).join('\n'));
    at = end;
  }
  return Object.fromEntries(values);
}

const LATE_VALUE = /\$\{\{\s*steps\.([\w.-]+?)\.outputs\.([\w-]+)\s*\}\}/g;

export function fillInValue(text: string, imported: ReadonlyMap<string, Exports>): string {
  return text.replace(LATE_VALUE, (whole, id: string, name: string) =>
    imported.has(id) ? (imported.get(id)?.outputs[name] ?? '') : whole,
  );
}

/** The script was judged without these values, so one that could change its meaning is refused. */
export function fillInScript(script: string, imported: ReadonlyMap<string, Exports>): string {
  return script.replace(LATE_VALUE, (placeholder) => {
    const value = fillInValue(placeholder, imported);
    if (value === placeholder || /^[\p{L}\p{N}_@%+=:,./ -]*$/u.test(value)) return value;
    throw new Problem(`${placeholder} holds shell syntax, so it is not pasted into the script`, {
      next: 'Hand it over through `env:` in the workflow.',
    });
  });
}
