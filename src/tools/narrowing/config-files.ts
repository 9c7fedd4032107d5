import { list } from '../../shell/options.ts';

const TYPESCRIPT = '[tj]sconfig*.json';
const BABEL = 'babel.config.* .babelrc* .swcrc';
const PYTHON = 'pyproject.toml setup.cfg tox.ini';
const MARKDOWNLINT = '.markdownlint* .gitignore';
const RUBOCOP = '.rubocop*.yml .standard*.yml .ruby-version';
const CARGO = 'rust-toolchain* clippy.toml .clippy.toml rustfmt.toml .rustfmt.toml';

const NAMES: Record<string, string> = {
  prettier: '.prettierrc* prettier.config.* .prettierignore .editorconfig .gitignore',
  oxfmt: '.oxfmtrc* oxfmt.config.* .prettierignore .editorconfig .gitignore',
  dprint: 'dprint.json* .dprint.json* .gitignore',
  biome: 'biome.json* .biome.json* .editorconfig .gitignore .ignore *.grit',
  eslint: `eslint.config.* .eslintrc* .eslintignore eslint-suppressions.json .gitignore ${TYPESCRIPT}`,
  oxlint: `.oxlintrc* oxlint.config.* .eslintignore .gitignore ${TYPESCRIPT}`,
  stylelint: '.stylelintrc* stylelint.config.* .stylelintignore',
  markdownlint: MARKDOWNLINT,
  'markdownlint-cli2': MARKDOWNLINT,
  ruff: 'ruff.toml .ruff.toml pyproject.toml .gitignore',
  black: 'pyproject.toml .gitignore',
  isort: `.isort.cfg .editorconfig ${PYTHON}`,
  flake8: `.flake8 ${PYTHON}`,
  rubocop: RUBOCOP,
  standardrb: RUBOCOP,
  shellcheck: '.shellcheckrc shellcheckrc',
  yamllint: '.yamllint* .gitignore',
  typos: 'typos.toml _typos.toml .typos.toml pyproject.toml Cargo.toml .gitignore',
  tsc: TYPESCRIPT,
  tsgo: TYPESCRIPT,
  'vue-tsc': TYPESCRIPT,
  mypy: `mypy.ini .mypy.ini ${PYTHON}`,
  pyright: 'pyrightconfig.json pyproject.toml',
  vitest: `vitest.config.* vitest.*.config.* vitest.workspace.* vitest.projects.* vite.config.* ${TYPESCRIPT}`,
  jest: `jest.config.* jest-preset.* ${BABEL} ${TYPESCRIPT}`,
  pytest: `pytest.ini ${PYTHON}`,
  cargo: CARGO,
  'golangci-lint': '.golangci.*',
  staticcheck: 'staticcheck.conf',
};

const PATTERNS = new Map(
  Object.entries(NAMES).map(([tool, names]) => {
    const alternatives = list(names).map((name) => name.replaceAll('.', '\\.').replaceAll('*', '[^/]*'));
    return [tool, new RegExp(`(?:^|/)(?:${alternatives.join('|')})$`)];
  }),
);

/** Whether the tool looks for a file of this name. */
export function configures(path: string, tool: string): boolean {
  return PATTERNS.get(tool)?.test(path) ?? false;
}

export function toolsConfiguredBy(path: string): string[] {
  return [...PATTERNS.keys()].filter((tool) => configures(path, tool));
}

/** The key of package.json that may hold the tool's settings. */
export const MANIFEST_KEYS: Readonly<Record<string, string>> = {
  prettier: 'prettier',
  eslint: 'eslintConfig',
  stylelint: 'stylelint',
  jest: 'jest',
};

/** Flags whose value is a file of settings, rules or ignore patterns. */
export const CONFIG_FLAGS = list(`-c --config --config-path --config-file --ignore-path --rulesdir --rules --plugin
  --settings-path --rcfile --tsconfig --suppressions-location`);

/** Files that decide which versions of tools and dependencies are installed. */
export const LOCKFILE = new RegExp(
  `(?:^|/)(?:${list(`package-lock.json npm-shrinkwrap.json pnpm-lock.yaml pnpm-workspace.yaml yarn.lock bun.lockb?
    Cargo.lock go.sum go.mod go.work uv.lock poetry.lock pdm.lock Pipfile.lock requirements[\\w-]*.txt Gemfile.lock
    composer.lock`)
    .join('|')
    .replaceAll('.', '\\.')})$`,
);
