// What the checks that take no list of files can read.
import { list } from '../../shell/options.ts';

const MANIFESTS = /(^|\/)(package\.json|\.syncpackrc[^/]*|syncpack\.config\.\w+)$/;
const WORKFLOWS = /^\.github\/|(^|\/)(action|zizmor)\.ya?ml$/;

/** The only files that these tools read. None of them reads what a build made. */
export const READS_ONLY: ReadonlyMap<string, RegExp> = new Map([
  ['manypkg', MANIFESTS],
  ['sherif', MANIFESTS],
  ['syncpack', MANIFESTS],
  ['actionlint', WORKFLOWS],
  ['zizmor', WORKFLOWS],
]);

/** Programs that read no documents, and those that only start others. */
export const READS_NO_PROSE: ReadonlySet<string> = new Set(
  list(`npm npx pnpm yarn bun turbo nx lerna run-s run-p npm-run-all npm-run-all2 cross-env uv poetry bundle make just
    tsc tsgo biome oxlint xo standard stylelint publint attw size-limit depcheck madge depcruise
    black isort flake8 pylint mypy pyright bandit cargo rustfmt go gofmt gofumpt goimports golangci-lint staticcheck
    rubocop standardrb phpstan psalm phpcs shellcheck shfmt hadolint yamllint vitest jest mocha`),
);

/** In a command, these suggest a check of documents. */
export const PROSE_WORDS =
  /\b(docs?|md|mdx|links?)\b|doctest|markdown|readme|vitepress|docusaurus|astro|mkdocs|sphinx|mdbook|eleventy|hugo|jekyll/i;

/** In an ESLint config, these suggest that it covers Markdown. */
export const ESLINT_ON_MARKDOWN = /markdown|mdx|\bmd\b|antfu|unjs|sxzz/i;
