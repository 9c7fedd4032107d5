import type { Place } from '../system/problem.ts';
import { inline } from '../system/text.ts';

export function inGitHubActions(): boolean {
  return process.env.GITHUB_ACTIONS === 'true';
}

/** A workflow command that GitHub shows at a place in the pull request. */
export function annotation(level: 'error' | 'warning', place: Place, message: string): string {
  const properties = Object.entries({ file: place.file, line: place.line, col: place.column })
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `${name}=${encode(String(value), /[%\r\n:,]/g)}`);
  return `::${level} ${properties.join(',')}::${encode(message, /[%\r\n]/g)}`;
}

function encode(text: string, special: RegExp): string {
  return inline(text.replace(special, encodeURIComponent));
}
