// A step's HOME is a folder of its room. The user's toolchains and downloads are linked into it, and nothing else.
import { constants, copyFileSync, existsSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { attempt } from '../../system/attempt.ts';
import { entriesOf, exists, removeAll, statsAt } from '../../system/files.ts';
import { pathInside, realPath } from '../../system/inside.ts';

const words = (text: string): string[] => text.trim().split(/\s+/);

/** Version managers, the programs that they installed, and browsers. Steps only read these. */
const TOOLCHAINS = words(`
  .nvm .config/nvm .volta .fnm .local/share/fnm .nodenv .n .bun .deno .proto .yarn .local/share/pnpm Library/pnpm
  .cache/node .cache/pnpm .asdf .local/share/mise .config/mise .cache/mise .local/state/mise .nix-profile
  .pyenv .local/lib .local/bin .local/share/uv .local/share/pipx .local/pipx .local/share/virtualenvs .virtualenvs
  .cache/pypoetry .cache/pre-commit .cache/prek .cache/pyright-python .conda .rye .pixi Library/Python
  .rustup .cargo/bin go/bin sdk .goenv .rbenv .rvm .gem .local/share/gem .sdkman .jenv .dotnet .ghcup .opam .mix .hex
  .composer/vendor .config/composer/vendor .cache/ms-playwright .cache/Cypress .cache/puppeteer .cache/selenium
  .cache/electron .cache/prisma .cache/node-gyp .cache/dprint .cache/mongodb-binaries
`).flatMap((path) => (path.startsWith('.cache/') ? [path, path.replace('.cache', 'Library/Caches')] : path));

/** Downloads that their tools verify, and add to while they build. */
const STORES = words(`
  .cargo/registry .cargo/git go/pkg .m2/repository .m2/wrapper .gradle/caches .gradle/wrapper .gradle/jdks
  .nuget/packages .cache/uv .cache/deno .cache/coursier .ivy2
`);

/** Which version to use, and which mirror. */
const SETTINGS = words(`
  .tool-versions .nvmrc .node-version .python-version .ruby-version .asdfrc .cargo/config.toml .cargo/config .cargo/env
  .config/go/env .m2/settings.xml .m2/toolchains.xml .gradle/init.gradle
`);

/** Build caches that check themselves by content. All rooms share them. */
const BUILD_CACHES = words('.cache/go-build Library/Caches/go-build .cache/sccache .cache/ccache .cache/zig');

/** Variables that move a part of HOME elsewhere. */
const MOVED_BY: Record<string, string> = {
  GOMODCACHE: 'go/pkg/mod',
  GOPATH: 'go',
  CARGO_HOME: '.cargo',
  GRADLE_USER_HOME: '.gradle',
  UV_CACHE_DIR: '.cache/uv',
  XDG_CACHE_HOME: '.cache',
  XDG_CONFIG_HOME: '.config',
  XDG_DATA_HOME: '.local/share',
  XDG_STATE_HOME: '.local/state',
};

const MAX_COPIED_BYTES = 256 << 10;

export interface HomeLink {
  /** From HOME. */
  path: string;
  target: string;
  kind: 'toolchain' | 'store' | 'cache';
}

function usersOwn(path: string): string {
  for (const [variable, usual] of Object.entries(MOVED_BY)) {
    const [moved, inside] = [process.env[variable], pathInside(`/${usual}`, `/${path}`)];
    if (moved && inside !== undefined) return join(moved, inside);
  }
  return join(homedir(), path);
}

/** `caches` is a folder of ours. It also takes the downloads of a tool that the user has not run yet. */
export function homeLinks(searchPath: readonly string[], caches: string): HomeLink[] {
  // A version manager that we do not know still has its shims on PATH.
  const onPath = searchPath
    .map((folder) => /^\.[^/]+(?=\/)/.exec(pathInside(homedir(), folder) ?? '')?.[0] ?? '')
    .filter((top) => top && ![...TOOLCHAINS, ...STORES].some((known) => `${known}/`.startsWith(`${top}/`)));
  const stores = process.env.GOMODCACHE ? STORES.map((path) => path.replace('go/pkg', 'go/pkg/mod')) : STORES;
  const existing = (path: string, kind: HomeLink['kind']): HomeLink | undefined => {
    const target = realPath(usersOwn(path));
    return target ? { path, target, kind } : undefined;
  };
  const ours = (path: string): HomeLink => ({ path, target: join(caches, path), kind: 'cache' });
  return [
    ...[...new Set([...TOOLCHAINS, ...onPath])].flatMap((path) => existing(path, 'toolchain') ?? []),
    ...stores.map((path) => existing(path, 'store') ?? ours(path)),
    ...BUILD_CACHES.map(ours),
  ];
}

export function furnishHome(home: string, links: readonly HomeLink[]): void {
  removeAll(home);
  const place = (path: string): string => {
    mkdirSync(dirname(join(home, path)), { recursive: true });
    return join(home, path);
  };
  for (const { path, target, kind } of links) {
    if (kind === 'cache') mkdirSync(target, { recursive: true });
    if (kind !== 'toolchain') symlinkSync(target, place(path));
    // Entry by entry, so that a new or rewritten settings file stays in the room.
    else for (const { name } of entriesOf(target)) copyOrLink(join(target, name), place(join(path, name)));
  }
  for (const path of SETTINGS) if (existsSync(usersOwn(path))) copyOrLink(realPath(usersOwn(path)) ?? '', place(path));
  writeFileSync(place('.gitconfig'), '[safe]\n\tdirectory = *\n');
}

function copyOrLink(source: string, target: string): void {
  const stats = statsAt(source);
  if (exists(target)) return;
  if (stats?.isFile() && stats.size <= MAX_COPIED_BYTES && !(stats.mode & 0o100))
    attempt(() => copyFileSync(source, target, constants.COPYFILE_FICLONE));
  else symlinkSync(source, target);
}

/** Java takes the home folder from the system, and mise asks before it reads a config in a new place. */
export function homeVariables(home: string, checkout: string): Record<string, string> {
  return {
    HOME: home,
    GRADLE_USER_HOME: join(home, '.gradle'),
    ...(!/\s/.test(home) && { MAVEN_OPTS: `-Duser.home=${home}` }),
    MISE_TRUSTED_CONFIG_PATHS: checkout,
  };
}
