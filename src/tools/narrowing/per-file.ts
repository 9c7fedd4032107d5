// How each formatter and linter takes a list of files while it still honours its own ignore rules.
import { list } from '../../shell/options.ts';
import { type Argument, hasFlag, valuesOf } from './arguments.ts';
import { MARKDOWN, PYTHON, SCRIPTS } from './languages.ts';
import { asksForAtLeast, type ReadFile } from './versions.ts';

/** How a repository has set a tool up. */
interface Setup {
  args: readonly Argument[];
  /** The paths of its config files. */
  files: readonly string[];
  /** Their content. */
  text: string;
  read: ReadFile;
}

interface Listing {
  /** Flags that make it treat a named file as it treats one that it finds in a folder. */
  add?: string[];
  /** What it picks up in a folder, where that depends on its set-up. */
  extensions?: readonly string[];
}

export interface PerFileForm {
  /** The subcommands that take files. */
  subcommands?: string[];
  valueFlags: string[];
  isFormatter?: boolean;
  /** The most that it picks up in a folder, however it is set up. */
  reads?: readonly string[];
  /** Flags with which it chooses the files itself. */
  refusedFlags?: string[];
  /** It reads a name that has glob characters as a pattern, even when that file exists. */
  globsOnly?: boolean;
  /** It may follow imports into what a build made. */
  readsBuildOutput?: boolean;
  /** `undefined` when, set up like this, it would judge named files otherwise than in CI. */
  listing(setup: Setup): Listing | undefined;
}

/** ESLint's other languages, each with the sign of its plugin in a config. */
const ESLINT_LANGUAGES: [RegExp, string][] = [
  [/markdown|mdx|\bmd\b/i, '.md .mdx'],
  [/json[c5]?['"`},]|eslint\/json|plugin-(package-)?json/, '.json .jsonc .json5'],
  [/ya?ml/, '.yml .yaml'],
  [/toml/, '.toml'],
  [/css/, '.css'],
  [/html|angular/, '.html'],
  [/graphql/, '.graphql .gql'],
];
const SHARED_ESLINT_CONFIG = /eslint-config(?!-prettier)|(?:from|require\()\s*['"]\.{1,2}\//;

function eslintListing({ args, files, text }: Setup): Listing | undefined {
  const named = valuesOf(args, ['--ext'])
    .flatMap((value) => value.split(','))
    .map((extension) => extension.trim().replace(/^\.?/, '.'));
  const has = (name: RegExp): boolean => files.some((file) => name.test(file));
  if (has(/eslint\.config\.\w+$/) || (hasFlag(args, ['-c', '--config']) && !has(/eslintrc/))) {
    const isShared = SHARED_ESLINT_CONFIG.test(text);
    const others = ESLINT_LANGUAGES.flatMap(([sign, names]) => (isShared || sign.test(text) ? list(names) : []));
    return { add: ['--no-warn-ignored'], extensions: [...SCRIPTS, ...others, ...named] };
  }
  // With an .eslintrc, naming an ignored file is a warning, and any named file is linted whatever its extension.
  if (hasFlag(args, ['--max-warnings'])) return undefined;
  if (named.length > 0) return { extensions: named };
  const covers = ['.js', ...(/@typescript-eslint\/(recommended|strict)/.test(text) ? list('.ts .tsx .mts .cts') : [])];
  const presets = text.match(/extends['"]?\s*:\s*(\[[^\]]*\]|\S+)/)?.[1] ?? '';
  const hasOtherPresets = /\w/.test(presets.replace(/eslint:\w+|plugin:@typescript-eslint\/[\w-]+|prettier/g, ''));
  return hasOtherPresets || text.includes('overrides') ? undefined : { extensions: covers };
}

/** For tools that skip their ignore rules, or fail, when an ignored file is named. */
function unlessIgnoring(sign: RegExp): PerFileForm['listing'] {
  return ({ args, files, text }) =>
    sign.test([text, ...files, ...args.map(({ flag }) => flag)].join('\n')) ? undefined : {};
}

const MARKDOWNLINT_FLAGS = list('-c --config --configPointer -i --ignore -p --ignore-path -o --output -r --rules');

const RUBOCOP: PerFileForm = {
  valueFlags: list('-c --config -f --format -o --out -r --require --plugin --only --except --fail-level --cache'),
  listing: () => ({ add: ['--force-exclusion', '--only-recognized-file-types'] }),
};

const FORMS: Record<string, PerFileForm> = {
  prettier: {
    isFormatter: true,
    valueFlags: list(`--config --config-precedence --ignore-path --plugin --parser --log-level --loglevel
      --cache-location --cache-strategy --print-width --tab-width --trailing-comma --end-of-line --prose-wrap
      --arrow-parens --quote-props --object-wrap --html-whitespace-sensitivity --embedded-language-formatting`),
    refusedFlags: list('--stdin-filepath --find-config-path --file-info'),
    listing: () => ({ add: ['--ignore-unknown', '--no-error-on-unmatched-pattern'] }),
  },
  oxfmt: {
    isFormatter: true,
    valueFlags: list('-c --config --ignore-path --threads'),
    globsOnly: true,
    listing: () => ({ add: ['--no-error-on-unmatched-pattern'] }),
  },
  dprint: {
    isFormatter: true,
    subcommands: list('check fmt'),
    valueFlags: list('-c --config -L --log-level'),
    refusedFlags: list('--staged --excludes --excludes-override --includes-override --plugins'),
    globsOnly: true,
    listing: () => ({ add: ['--allow-no-files'] }),
  },
  biome: {
    isFormatter: true,
    subcommands: list('check ci lint format'),
    valueFlags: list(`--config-path --max-diagnostics --diagnostic-level --reporter --colors --log-level --log-kind
      --only --skip --threads --files-ignore-unknown --formatter-enabled --linter-enabled --assist-enabled`),
    refusedFlags: list('--changed --staged --since --stdin-file-path'),
    listing: () => ({
      add: ['--no-errors-on-unmatched', '--files-ignore-unknown=true'],
      extensions: [...SCRIPTS, ...list('.json .jsonc .webmanifest .css .graphql .gql .html .svg .grit')],
    }),
  },
  eslint: {
    valueFlags: list(`-c --config --ext --ignore-path --ignore-pattern --max-warnings -f --format -o --output-file
      --cache-location --cache-file --cache-strategy --rule --rulesdir --plugin --parser --parser-options --global --env
      --fix-type --flag --concurrency --resolve-plugins-relative-to --report-unused-disable-directives-severity
      --report-unused-inline-configs --suppressions-location`),
    refusedFlags: list('--stdin --print-config'),
    readsBuildOutput: true,
    reads: [...SCRIPTS, '.json'],
    listing: eslintListing,
  },
  oxlint: {
    valueFlags: list(`-c --config --tsconfig -A --allow -W --warn -D --deny --ignore-path --ignore-pattern
      --max-warnings -f --format --threads`),
    readsBuildOutput: true,
    reads: SCRIPTS,
    listing: (setup) =>
      asksForAtLeast(setup.read, 'oxlint', 1, 70)
        ? { add: ['--no-error-on-unmatched-pattern'] }
        : unlessIgnoring(/ignorePatterns|eslintignore|--ignore-/)(setup),
  },
  stylelint: {
    valueFlags: list(`-c --config --config-basedir -i --ignore-path --ip --ignore-pattern --custom-syntax -f
      --formatter --mw --max-warnings --cache-location --cache-strategy -o --output-file`),
    listing: () => ({ add: ['--allow-empty-input'] }),
  },
  markdownlint: {
    valueFlags: MARKDOWNLINT_FLAGS,
    refusedFlags: list('--enable --disable'),
    globsOnly: true,
    listing: () => ({ extensions: MARKDOWN }),
  },
  'markdownlint-cli2': {
    valueFlags: MARKDOWNLINT_FLAGS,
    globsOnly: true,
    reads: MARKDOWN,
    listing: unlessIgnoring(/\bglobs\b/),
  },
  ruff: {
    subcommands: list('check format'),
    valueFlags: list(`--config --select --ignore --extend-select --exclude --extend-exclude --per-file-ignores
      --output-format -o --output-file --target-version --line-length --cache-dir --fixable --unfixable --extension`),
    refusedFlags: list('--no-force-exclude --stdin-filename'),
    listing: ({ text }) =>
      /^\s*(extend-)?include\s*=/m.test(text)
        ? undefined
        : { add: ['--force-exclude'], extensions: [...PYTHON, '.ipynb'] },
    reads: [...PYTHON, '.ipynb', '.md'],
  },
  black: {
    valueFlags: list('--config -l --line-length -t --target-version --force-exclude -W --workers --required-version'),
    reads: PYTHON,
    listing: unlessIgnoring(/--(extend-)?(ex|in)clude|\[tool\.black\](?:(?!\n\[)[\s\S])*(ex|in)clude/),
  },
  isort: {
    valueFlags: list('--profile --settings-path --sp -s --skip --skip-glob -l --line-length -p --project --src'),
    listing: () => ({ add: ['--filter-files'], extensions: PYTHON }),
  },
  flake8: {
    valueFlags: list(`--config --select --ignore --extend-select --extend-ignore --max-line-length --max-complexity
      --per-file-ignores --format -j --jobs`),
    reads: ['.py'],
    listing: unlessIgnoring(/exclude|filename/),
  },
  rubocop: RUBOCOP,
  standardrb: RUBOCOP,
  shellcheck: {
    valueFlags: list('-e --exclude -i --include -f --format -s --shell -S --severity -o --enable -P --rcfile'),
    listing: () => ({}),
  },
  yamllint: {
    valueFlags: list('-c --config-file -d --config-data -f --format'),
    reads: ['.yml', '.yaml'],
    listing: unlessIgnoring(/yaml-files/),
  },
  gofmt: { valueFlags: ['-r'], listing: () => ({ extensions: ['.go'] }) },
  typos: {
    valueFlags: list('-c --config --exclude --format --color --locale -j --threads'),
    listing: () => ({ add: ['--force-exclude'] }),
  },
};

export const PER_FILE_FORMS: ReadonlyMap<string, PerFileForm> = new Map(Object.entries(FORMS));
