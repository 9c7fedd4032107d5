// The parts of the user's home folder that a room's HOME is given. Paths are from HOME.

const words = (text: string): string[] => text.trim().split(/\s+/);

/** Version managers, the programs that they installed, and browsers. */
export const TOOLCHAINS: readonly string[] = words(`
  .nvm .config/nvm .volta .fnm .local/share/fnm .nodenv .n .bun .deno .proto .yarn .local/share/pnpm Library/pnpm
  .cache/node .cache/pnpm .asdf .local/share/mise .config/mise .cache/mise .local/state/mise .nix-profile
  .pyenv .local/lib .local/share/uv .local/share/pipx .local/pipx .local/share/virtualenvs .virtualenvs
  .cache/pypoetry .cache/pre-commit .cache/prek .cache/pyright-python .conda .rye .pixi Library/Python
  .rustup .cargo/bin sdk .goenv .rbenv .rvm .gem .local/share/gem .sdkman .jenv .dotnet .ghcup .opam .mix .hex
  .composer/vendor .config/composer/vendor .cache/ms-playwright .cache/Cypress .cache/puppeteer .cache/selenium
  .cache/electron .cache/prisma .cache/node-gyp .cache/dprint .cache/mongodb-binaries
`).flatMap((path) => (path.startsWith('.cache/') ? [path, path.replace('.cache', 'Library/Caches')] : path));

/** Downloads that their tools verify, and add to while they build. Each is for projects with such a manifest. */
export const STORES: readonly { paths: readonly string[]; manifest: RegExp }[] = [
  { paths: words('.cargo/registry .cargo/git'), manifest: /(^|\/)Cargo\.toml$/ },
  { paths: ['go/pkg/mod'], manifest: /(^|\/)go\.mod$/ },
  { paths: words('.m2/repository .m2/wrapper'), manifest: /(^|\/)(pom\.xml|build\.gradle(\.kts)?|deps\.edn)$/ },
  { paths: words('.gradle/caches .gradle/wrapper .gradle/jdks'), manifest: /\.gradle(\.kts)?$/ },
  { paths: ['.nuget/packages'], manifest: /\.[cf]sproj$/ },
  { paths: ['.cache/uv'], manifest: /(^|\/)(pyproject\.toml|uv\.lock)$/ },
  { paths: ['.cache/deno'], manifest: /(^|\/)deno\.(jsonc?|lock)$/ },
  { paths: words('.cache/coursier .ivy2'), manifest: /\.sbt$/ },
];

/** Which version to use, and which mirror. These are copied. */
export const SETTINGS: readonly string[] = words(`
  .tool-versions .nvmrc .node-version .python-version .ruby-version .asdfrc .cargo/config.toml .cargo/config .cargo/env
  .config/go/env .m2/settings.xml .m2/toolchains.xml .gradle/init.gradle
`);

/** The folders in which a write could reach the user's own files. */
export const LINKED_FOLDERS: readonly string[] = [...TOOLCHAINS, ...STORES.flatMap(({ paths }) => paths)];
