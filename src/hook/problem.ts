import { problemText } from '../report/problem.ts';
import { colorsFor } from '../report/text.ts';

export function showProblem(error: unknown): void {
  process.exitCode = 2;
  process.stderr.write(`${problemText(error, colorsFor(process.stderr))}\n`);
}
