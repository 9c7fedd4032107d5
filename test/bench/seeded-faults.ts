// Seeds ten faults, one at a time, in a copy of each checkout, and asks whether `verify --changed` catches what
// `verify` catches. Usage: npx tsx test/bench/seeded-faults.ts <installed checkout…>
import { rmSync } from 'node:fs';
import { basename } from 'node:path';
import { Bench } from './support/bench.ts';
import { copyCheckout } from './support/checkout.ts';
import { sourceFiles, spread, trackedFiles } from './support/sources.ts';
import type { Workspace } from './support/workspace.ts';

interface Fault {
  name: string;
  /** The files that it may go in; source by default. */
  files?: RegExp;
  /** It goes in a file that has this, and replaces it. Without `to`, the file is deleted. */
  from: RegExp;
  to?: string;
}

// But for the two that aim at the formatter, each keeps its line well formatted.
const FAULTS: Fault[] = [
  { name: 'inverted condition', from: /(?<=^ +if \(.{1,40}) === /m, to: ' !== ' },
  { name: 'dropped negation', from: /(?<=^ +if \()!(?=\w.*\) \{$)/m, to: '' },
  { name: 'wrong type', from: /(?<=^ +\w+: )string\b/m, to: 'number' },
  { name: 'renamed export', from: /(?<=^export (async )?(function|const) )[a-z]/m, to: 'Z' },
  { name: 'lint finding', from: /(?<=^ +)const(?= \w+ = \w+\(.{0,40}\);?$)/m, to: 'var' },
  { name: 'bad formatting', from: /^export /m, to: 'export    ' },
  { name: 'deleted source', from: /^export (function|const)/m },
  { name: 'wrong expectation', files: /\.test\.tsx?$/, from: /(?<=^ +expect\(.{1,30}\)\.toBe\()true/m, to: 'null' },
  { name: 'badly formatted Markdown', files: /^(packages\/[^/]+\/README|docs\/.*)\.md$/, from: /^## /m, to: '##    ' },
  {
    name: 'broken build config',
    files: /(^|\/)(rollup|tsdown|build)\.config\.\w+$/,
    from: /src\/(index|\$\{\w+\})/,
    to: 'src/other',
  },
];

function seed(workspace: Workspace, { files, from, to }: Fault, position: number) {
  const pool = files ? trackedFiles(workspace, files) : sourceFiles(workspace);
  const candidates = pool.filter((path) => from.test(workspace.read(path)));
  // 7 and 10 share no factor, so the faults go to different parts of the repository.
  const path = spread(candidates, FAULTS.length)[(position * 7) % FAULTS.length];
  if (!path) return undefined;
  if (to === undefined) rmSync(workspace.path(path));
  else workspace.write({ [path]: workspace.read(path).replace(from, to) });
  return path;
}

function failedSteps(workspace: Workspace, flags: string[]) {
  const { status, stdout, stderr } = workspace.cli(['verify', '--json', ...flags], { expect: 'any' });
  if (status !== 0 && status !== 1) throw new Error(`verify could not check: ${stdout}${stderr}`);
  const steps: { id: string; status: string }[] = JSON.parse(stdout).steps;
  return steps.flatMap((step) => (step.status === 'failed' ? [step.id] : [])).join(', ');
}

/** The full run is needed only when the scoped one passes. */
function outcomeOf(workspace: Workspace) {
  const scoped = failedSteps(workspace, ['--changed']);
  if (scoped) return `caught by ${scoped}`;
  const full = failedSteps(workspace, ['--fail-fast']);
  if (!full) return 'passes the full run too';
  process.exitCode = 1;
  return `MISSED, and the full run fails ${full}`;
}

const checkouts = process.argv.slice(2);
if (checkouts.length === 0) throw new Error('Give the paths of installed checkouts.');
const bench = new Bench({ repeats: 1, slowRepeats: 1, commits: 0, checkouts, peers: [] });
try {
  for (const checkout of checkouts) {
    const workspace = copyCheckout(bench, checkout);
    workspace.cli(['verify']);
    for (const [position, fault] of FAULTS.entries()) {
      const path = seed(workspace, fault, position);
      console.log(
        `${basename(checkout)}: ${fault.name} ${path ? `in ${path}: ${outcomeOf(workspace)}` : 'fits no file'}`,
      );
      workspace.git('restore', '.');
    }
  }
} finally {
  bench.cleanUp();
}
