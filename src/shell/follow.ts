import { posix } from 'node:path';
import { programOf, ShellLimit, type SimpleCommand } from './command.ts';
import { nestIn, unwrapAll } from './commands.ts';
import { asStrings, pathInRepository } from './files.ts';
import { entryOf, hasLetter, leadingOptions } from './options.ts';
import { managerCall } from './package-managers.ts';
import { openNox, openRake } from './runners/coded-tasks.ts';
import { openJust } from './runners/just.ts';
import { openMake } from './runners/make.ts';
import { openLerna, openNx } from './runners/nx.ts';
import { openPackageScript, openScriptByName, packageOf, scriptWithHooks } from './runners/package-scripts.ts';
import { type Opened, type Runner, type Site, unreadable } from './runners/runner.ts';
import { openConcurrently, openRunAll } from './runners/script-groups.ts';
import { at } from './runners/settings.ts';
import { TABLE_RUNNERS } from './runners/task-tables.ts';
import { openTox } from './runners/tox.ts';
import { openTurbo } from './runners/turbo.ts';
import { ShellWalker, type WalkOptions } from './walk.ts';
import { SHELLS } from './wrappers.ts';

const DEEPEST_SCRIPT = 32;
const MOST_COMMANDS = 20_000;

/** A command that a script leads to. */
export interface Reached {
  command: SimpleCommand;
  /** The package scripts, targets and script files on the way to it, outermost first. */
  trail: string[];
  /** Set when it only runs others, which follow it. */
  opened?: Opened;
  /** It runs in a task runner's own environment, as under tox. */
  isolated: boolean;
}

/** Wireit keeps a script's command and dependencies in `package.json`, under the name of the script that calls it. */
const openWireit: Runner = (command, site) => {
  const one = packageOf(command, site);
  const name = command.env.npm_lifecycle_event ?? '';
  const task = at(one?.manifest, 'wireit', name);
  if (!one || !task) return unreadable(`package.json has no wireit task ${name}`);
  const cwd = posix.join(site.root, one.dir);
  const needs = [at(task, 'dependencies')].flat().flatMap((need) => asStrings(at(need, 'script') ?? need));
  const earlier = needs.flatMap((need) => {
    const [, folder = '.', script = need] = /^(\.[^:]*):(.*)/.exec(need) ?? [];
    const owner = packageOf({ ...command, cwd: posix.join(cwd, folder) }, site);
    const own = owner ? scriptWithHooks(site, owner, script) : [];
    return own.length > 0
      ? own
      : [{ name: script, text: 'wireit', cwd: posix.join(cwd, folder), env: { npm_lifecycle_event: script } }];
  });
  return { scripts: [...earlier, ...asStrings(at(task, 'command')).map((text) => ({ name, text, cwd }))] };
};

const RUNNERS: Record<string, Runner> = {
  ...TABLE_RUNNERS,
  npm: openPackageScript,
  pnpm: openPackageScript,
  yarn: openPackageScript,
  bun: openPackageScript,
  node: (command, site) =>
    command.argv[1] === '--run' ? openScriptByName(command, site, command.argv.slice(2)) : undefined,
  // Vite+ runs package scripts with pnpm's options.
  vp: (command, site) =>
    openPackageScript(
      {
        ...command,
        argv: ['pnpm', ...command.argv.slice(1)].slice(0, /^(run|exec)$/.test(command.argv[1] ?? '') ? undefined : 1),
      },
      site,
    ),
  nr: (command, site) => openScriptByName(command, site, command.argv.slice(1)),
  'npm-run-all': openRunAll,
  'npm-run-all2': openRunAll,
  'run-s': openRunAll,
  'run-p': openRunAll,
  concurrently: openConcurrently,
  conc: openConcurrently,
  wireit: openWireit,
  turbo: openTurbo,
  nx: openNx,
  lerna: openLerna,
  make: openMake,
  gmake: openMake,
  just: openJust,
  tox: openTox,
  nox: openNox,
  rake: openRake,
};

function readScript({ root, tree }: Site, cwd: string, word: string): { path: string; text: string } | undefined {
  const path = pathInRepository(root, cwd, word);
  const text = path === undefined ? undefined : tree.read(path);
  return text === undefined ? undefined : { path: posix.join(root, path ?? ''), text: text.replaceAll('\r\n', '\n') };
}

/** A shell script of the repository, called by its path or through `sh`. */
const openScriptFile: Runner = (command, site) => {
  const throughShell = SHELLS.includes(programOf(command));
  const args = command.argv.slice(1);
  const parsed = leadingOptions(
    args,
    args.filter((word) => /^-[a-z]*o$/.test(word)),
  );
  const [word = '', ...rest] = throughShell ? parsed.operands : command.argv;
  const file = (throughShell ? !hasLetter(parsed, 'n') : word.includes('/'))
    ? readScript(site, command.cwd, word)
    : undefined;
  if (!file) return undefined;
  const isShell = file.text.startsWith('#!')
    ? /^#!.*\b(ba|da|z|k)?sh\b/.test(file.text)
    : /(\.(ba)?sh|\/[^./]+)$/.test(file.path);
  if (!throughShell && !isShell) return undefined;
  return {
    scripts: [{ name: posix.relative(site.root, file.path), text: file.text, cwd: command.cwd, argv: [word, ...rest] }],
  };
};

/** Follows commands through wrappers, package scripts, task runners and the repository's shell scripts. */
export class Follower {
  /** Syntax errors in the scripts that were followed. */
  readonly errors: string[] = [];
  private readonly site: Site;
  private readonly variables: Readonly<Record<string, string>>;
  private readonly path: readonly string[];
  private readonly seen = new Set<string>();
  /** The keys of the scripts that are being read. */
  private readonly open = new Set<string>();
  private count = 0;

  /** `variables` is the environment that every script starts from, and `path` the folders put first on its PATH. */
  constructor(site: Site, variables: Readonly<Record<string, string>>, path: readonly string[] = []) {
    this.path = path;
    this.site = site;
    this.variables = variables;
  }

  /** A walker for a script that starts in the absolute folder `cwd`. */
  walker(cwd: string, env: Record<string, string> = {}, argv?: string[]): ShellWalker {
    return new ShellWalker({ ...this.options(), cwd, argv, variables: { ...this.variables, ...env } });
  }

  /** Throws `ShellLimit` on scripts that nest too deep or run too many commands. */
  follow(commands: readonly SimpleCommand[]): Reached[] {
    this.seen.clear();
    this.open.clear();
    return this.each(commands, [], false, 0);
  }

  private options(): WalkOptions {
    const source: WalkOptions['source'] = ({ cwd, argv }) => readScript(this.site, cwd, argv[1] ?? '');
    return { root: this.site.root, variables: this.variables, source };
  }

  /** Spells out the program's path where PATH leads to a file of the repository. */
  private located(command: SimpleCommand): SimpleCommand {
    const [word = '', ...args] = command.argv;
    const { root, tree } = this.site;
    const file = (word.includes('/') ? [] : this.path)
      .map((folder) => posix.resolve(root, folder, word))
      .find((path) => !path.includes('/node_modules/') && tree.files.has(posix.relative(root, path)));
    return file ? { ...command, argv: [file, ...args] } : command;
  }

  private each(commands: readonly SimpleCommand[], trail: string[], isolated: boolean, depth: number): Reached[] {
    if (depth > DEEPEST_SCRIPT) throw new ShellLimit(`scripts call each other more than ${DEEPEST_SCRIPT} deep`);
    return commands
      .flatMap((command) => unwrapAll(command, this.options(), this.errors))
      .map((command) => this.located(command))
      .flatMap((command) => {
        if (++this.count > MOST_COMMANDS) throw new ShellLimit(`it leads to more than ${MOST_COMMANDS} commands`);
        const withEnv = { ...command, env: { ...this.variables, ...command.env } };
        const file = openScriptFile(command, this.site);
        // A workspace runner leaves out the script that started it.
        const isDirect =
          file !== undefined ||
          /^(g?make|just)$/.test(programOf(command)) ||
          (managerCall(command)?.verb === 'run' && !managerCall(command)?.filters);
        let opened = file ?? entryOf(RUNNERS, programOf(command))?.(withEnv, this.site);
        const inner = (opened?.scripts ?? []).flatMap((script) => {
          const env = { ...command.env, ...script.env };
          const key = JSON.stringify([script.name, script.text, script.cwd, script.argv, env]);
          if (isDirect && this.open.has(key)) {
            const cycle = [...trail.slice(trail.indexOf(script.name)), script.name].join(' → ');
            opened = unreadable(`its scripts call each other in a cycle: ${cycle}`);
          }
          if (this.seen.has(key)) return [];
          this.seen.add(key);
          this.open.add(key);
          const walker = this.walker(script.cwd, env, script.argv);
          const outer = { ...command, env, redirects: [], wrappers: [] };
          const called = walker.read(script.text).map((one) => nestIn(outer, one));
          this.errors.push(...walker.errors.map((error) => `${error} in ${script.name || programOf(command)}`));
          const deeper = script.name ? [...trail, script.name] : trail;
          const reached = this.each(called, deeper, isolated || Boolean(script.isolated), depth + 1);
          this.open.delete(key);
          return reached;
        });
        return [{ command, trail, opened, isolated }, ...inner];
      });
  }
}
