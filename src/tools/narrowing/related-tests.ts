// How a test runner is asked for the tests that import some files.
import { type Argument, flagWords, hasFlag, missingFlags, operandsOf, splitArguments, words } from './arguments.ts';

export interface RelatedTestsForm {
  valueFlags: string[];
  /** It follows `require()` as well as `import`. */
  followsRequire: boolean;
  /** The arguments that the files go after; `undefined` when the call already picks its own tests. */
  before(args: readonly Argument[]): string[] | undefined;
}

// A part of the tests cannot meet a coverage threshold.
function withoutCoverage(args: readonly Argument[], dropped: string): Argument[] {
  return args.filter(({ flag = '' }) => !/coverage/i.test(flag) && !words(dropped).includes(flag));
}

const vitest: RelatedTestsForm = {
  valueFlags: words(`-c --config --project --mode --reporter --outputFile --environment --pool --shard --exclude -t
    --testNamePattern --testTimeout --hookTimeout --maxWorkers --minWorkers --retry --bail --tags-filter --configLoader
    --coverage.provider --coverage.reporter --coverage.include --coverage.exclude --coverage.reportsDirectory`),
  followsRequire: false,
  before(args) {
    if (hasFlag(args, words('--changed --typecheck --typecheck.only --typecheck.enabled -r --root --dir'))) return;
    if (operandsOf(args).some((operand, index) => index > 0 || operand !== 'run')) return;
    const kept = withoutCoverage(args, '--run --bail');
    return [
      'related',
      ...flagWords(kept),
      ...missingFlags(kept, ['--passWithNoTests']),
      '--coverage.enabled=false',
      '--run',
    ];
  },
};

const jest: RelatedTestsForm = {
  valueFlags: words(`-c --config -w --maxWorkers --env --testEnvironment --shard -t --testNamePattern --testTimeout
    --outputFile --reporters --selectProjects --coverageReporters --coverageDirectory --coverageProvider`),
  followsRequire: true,
  before(args) {
    const picking = '-o --onlyChanged --changedSince --lastCommit --findRelatedTests --testPathPattern --rootDir';
    if (operandsOf(args).length > 0 || hasFlag(args, words(`${picking} --testPathPatterns --runTestsByPath`))) return;
    const kept = withoutCoverage(args, '--bail -b');
    return [...flagWords(kept), ...missingFlags(kept, ['--passWithNoTests']), '--coverage=false', '--findRelatedTests'];
  },
};

export const RELATED_TESTS_FORMS: ReadonlyMap<string, RelatedTestsForm> = new Map(Object.entries({ vitest, jest }));

export function relatedTestsArguments(form: RelatedTestsForm, args: readonly string[]): string[] | undefined {
  return form.before(splitArguments(args, form.valueFlags));
}
