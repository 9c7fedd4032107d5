import { stripVTControlCharacters } from 'node:util';
import { withoutMiddle } from '../system/text.ts';

const MOST_CLUES = 5;
const MAX_LINE_CHARACTERS = 500;

/** How test runners, compilers and linters start the report of one fault. */
const FAULT = [
  /^(?:--- FAIL|FAIL(?:ED)? |\(fail\) |not ok |panic: |[✗✘✖×●] |E {3}|Would reformat|\[(?:warn|error)\] )/,
  /^\w*(?:Error|Exception|error)(?: ?\[\w+\])?: /,
  /^\S+\.\w+(?::\d+(?::\d+)?|\(\d+,\d+\))(?::| -) (?:error|[A-Z]+\d+ )/,
  /^\d+:\d+ +error /,
  /^(?:Expected|Received):/,
];

/** What pnpm and Turborepo put before each line of a package's task, and TAP before a test's own output. */
const TASK_PREFIX = /^(?:[\w@./-]+[ :][\w:-]+:|#) +/;

/** The first lines of a failed step's output that name a fault. Its end is often only a tally or a coverage table. */
export function cluesIn(output: string): string[] {
  const lines = output
    .split('\n')
    .map((line) => stripVTControlCharacters(withoutMiddle(line, MAX_LINE_CHARACTERS)).trim());
  // Go prints a failure's message like any log line, just before or after the verdict.
  const isGoMessage = (line: string, at: number): boolean =>
    /^\w+_test\.go:\d+: /.test(line) && [lines[at - 1], lines[at + 1]].some((next) => next?.startsWith('--- FAIL'));
  const clues = lines.filter(
    (line, at) => isFault(line) || isFault(line.replace(TASK_PREFIX, '')) || isGoMessage(line, at),
  );
  return [...new Set(clues)].slice(0, MOST_CLUES);
}

function isFault(line: string): boolean {
  return FAULT.some((pattern) => pattern.test(line));
}
