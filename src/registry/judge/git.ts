import { readable, type SimpleCommand } from '../../shell/command.ts';
import { hasOption, leadingOptions, list, optionValues, parseArguments } from '../../shell/options.ts';
import { GLUE, type Verdict } from './verdict.ts';

const READS_FILES = list('ls-files grep check-ignore check-attr check-ref-format version help');
const READS_HISTORY = list(
  'log show rev-parse rev-list describe merge-base cat-file ls-tree shortlog blame show-ref for-each-ref diff-tree name-rev',
);
/** These put other content in the tree. */
const REPLACES_FILES = list('apply am merge rebase cherry-pick revert rm mv');

/** Subcommands that change something, unless their arguments match. */
const LISTING: Record<string, RegExp> = {
  config: /(^| )(--get\S*|--list|-l|get|list)( |$)|^(--\w+ )?[\w.-]+$/,
  branch: /^(--show-current|--list.*|-[arv]+|--contains.*)?$/,
  tag: /^(-l.*|--list.*|--points-at.*|--contains.*|--sort\S*)?$/,
  remote: /^(-v|get-url.*)?$/,
  submodule: /^status/,
  'symbolic-ref': /^(--short |-q )*HEAD$/,
  'update-index': /^(-q )?--(really-)?refresh( -q)?$/,
};

export function judgeGit(command: SimpleCommand): Verdict {
  const global = leadingOptions(command.argv.slice(1), list('-C -c --git-dir --work-tree'));
  const [verb = 'version', ...args] = global.operands;
  const parsed = parseArguments(args);
  if (
    optionValues(global, '-c').some(
      (setting) => !/^(color|core\.(quotepath|filemode|autocrlf|whitespace)|safe|log)\b/i.test(setting),
    ) ||
    hasOption(parsed, '--output')
  ) {
    return { role: 'unsafe', reason: `git ${readable(verb)} is given settings or a file to write` };
  }
  const cleanTree: Verdict = { role: 'clean-tree', reason: 'it asserts a clean tree' };
  if (verb === 'status') return command.captured ? cleanTree : GLUE;
  if (
    verb === 'ls-files' &&
    hasOption(parsed, '-m', '--modified', '-o', '--others') &&
    !hasOption(parsed, '-c', '--cached')
  )
    return cleanTree;
  if (/^diff(-index|-files)?$/.test(verb)) {
    const before = args.includes('--') ? args.slice(0, args.indexOf('--')) : args;
    const namesCommit = before.some((word) =>
      /\.\.|^origin\/|^HEAD[~^]|\ue000|^[0-9a-f]{7,40}$|^(main|master)$/.test(word),
    );
    if (hasOption(parsed, '--check'))
      return { role: 'check', kind: 'lint', reason: 'git diff only reads', history: true };
    if (hasOption(parsed, '--no-index')) return { role: 'assert', reason: 'git diff only compares' };
    if (namesCommit) return { ...GLUE, history: true };
    return command.captured || hasOption(parsed, '--exit-code', '--quiet') ? cleanTree : GLUE;
  }
  if (READS_FILES.includes(verb) || args.join(' ') === '--show-toplevel') return GLUE;
  if (READS_HISTORY.includes(verb) || (Object.hasOwn(LISTING, verb) && LISTING[verb]?.test(args.join(' '))))
    return { ...GLUE, history: true };
  if (verb === 'clone' || verb === 'submodule' || verb === 'lfs')
    return { role: 'setup', reason: `git ${verb} downloads files` };
  const movesTree =
    /^(checkout|switch|reset)$/.test(verb) &&
    parsed.operands.some((word) => /^origin\/|^HEAD[~^]|^(main|master)$/.test(word));
  return {
    role: 'unsafe',
    reason: `git ${readable(verb)} changes your Git state`,
    taints: movesTree || REPLACES_FILES.includes(verb),
  };
}
