// How a test runner is asked for a part of its tests.
import { list } from '../../shell/options.ts';
import { type Argument, flagWords, hasFlag, missingFlags, operandsOf, splitArguments } from './arguments.ts';

export interface TestRunnerForm {
  /** It follows `require()` as well as `import`. */
  followsRequire: boolean;
  /** The flags for a partial run; `undefined` when the call already picks its own tests. */
  flags(args: readonly string[]): string[] | undefined;
  /** The tests that import any of `files`. */
  related(flags: readonly string[], files: readonly string[]): string[];
  /** The tests under `paths`, where a folder ends in a slash. */
  under(flags: readonly string[], paths: readonly string[]): string[];
}

// A part of the tests cannot meet a coverage threshold, and may be empty.
function partialFlags(args: readonly Argument[], dropped: string): string[] {
  const kept = args.filter(({ flag = '' }) => !/coverage/i.test(flag));
  return [...flagWords(kept, list(dropped)), ...missingFlags(kept, ['--passWithNoTests'])];
}

const VITEST_VALUE_FLAGS = list(`-c --config --project --mode --reporter --outputFile --environment --pool --shard -t
  --exclude --testNamePattern --testTimeout --hookTimeout --maxWorkers --minWorkers --retry --bail --tags-filter
  --configLoader --coverage.provider --coverage.reporter --coverage.include --coverage.exclude`);

const vitest: TestRunnerForm = {
  followsRequire: false,
  flags(given) {
    const args = splitArguments(given, VITEST_VALUE_FLAGS);
    if (hasFlag(args, list('--changed --typecheck --typecheck.only --typecheck.enabled -r --root --dir'))) return;
    if (operandsOf(args).some((operand, index) => index > 0 || operand !== 'run')) return;
    return [...partialFlags(args, '--run --bail'), '--coverage.enabled=false'];
  },
  related: (flags, files) => ['related', '--run', ...flags, ...files],
  under: (flags, paths) => ['run', ...flags, ...paths],
};

const JEST_VALUE_FLAGS = list(`-c --config -w --maxWorkers --env --testEnvironment --shard -t --testNamePattern
  --testTimeout --outputFile --reporters --selectProjects --coverageReporters --coverageDirectory --coverageProvider`);
const JEST_PICKING_FLAGS = list(`-o --onlyChanged --changedSince --lastCommit --findRelatedTests --testPathPattern
  --testPathPatterns --runTestsByPath --rootDir`);

const jest: TestRunnerForm = {
  followsRequire: true,
  flags(given) {
    const args = splitArguments(given, JEST_VALUE_FLAGS);
    if (operandsOf(args).length > 0 || hasFlag(args, JEST_PICKING_FLAGS)) return;
    return [...partialFlags(args, '--bail -b'), '--coverage=false'];
  },
  related: (flags, files) => [...flags, '--findRelatedTests', ...files],
  under: (flags, paths) => [...flags, ...paths.map((path) => path.replace(/^\.\//, '/').replace(/[^\w/-]/g, '\\$&'))],
};

export const TEST_RUNNER_FORMS: ReadonlyMap<string, TestRunnerForm> = new Map(Object.entries({ vitest, jest }));
