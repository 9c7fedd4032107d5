// Sets the same checks up in turbo, wireit and Vite Task, as someone who knows those tools would.
import { appendFileSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { type Bench, describeTimes } from './bench.ts';
import { CLI, type Invocation, type Workspace } from './workspace.ts';

/** A step of `agentguard plan --json`. */
interface Check {
  id: string;
  command: string;
  kind: string;
  after: string[];
  /** Globs of the docs that it reads. */
  docs: string[];
}

export interface Tool {
  name: string;
  workspace: Workspace;
  /** Writes its config. Call it again after package.json was replaced. */
  configure(): void;
  argv(failFast?: boolean): string[];
  verify(invocation?: Invocation & { failFast?: boolean }): { status: number | null; stdout: string };
}

const CODE = ['js', 'jsx', 'mjs', 'cjs', 'ts', 'tsx', 'mts', 'cts', 'json', 'snap'].map((ending) => `**/*.${ending}`);
const NEVER = ['.git', 'node_modules', 'dist', 'coverage', '.turbo', '.wireit'].map((name) => `!**/${name}/**`);
const OUTPUTS = ['dist/**', 'packages/*/dist/**'];

/** Tuned: a check gets the docs only if it reads them, and a build gets no tests. */
function inputsOf({ kind, docs }: Check) {
  if (kind === 'format') return ['**/*', ...NEVER];
  const code = [...CODE, 'pnpm-lock.yaml', ...docs, '!docs/**', '!examples/**', ...NEVER];
  return kind === 'build' ? [...code, '!test/**', '!tests/**', '!**/*.test.ts'] : code;
}

const scriptName = (id: string) => `ci-${id}`;

/** The script's own text where there is one, so that no peer pays for a second package manager. */
function commandOf(check: Check, scripts: Record<string, string>) {
  const name = /^p?npm (?:run )?(\S+)$/.exec(check.command.replace(/ #.*/, '').trim())?.[1] ?? '';
  return scripts[name] && !scripts[`pre${name}`] && !scripts[`post${name}`] ? scripts[name] : check.command;
}

interface Peer {
  bin: string;
  configure(
    checks: Check[],
    manifest: { scripts: Record<string, string>; wireit?: object },
  ): Record<string, object | string>;
  argv(bin: string, checks: Check[], failFast: boolean): string[];
}

const byScript = <Value>(checks: Check[], value: (check: Check) => Value) =>
  Object.fromEntries(checks.map((check) => [scriptName(check.id), value(check)]));

const PEERS: Record<string, Peer> = {
  turbo: {
    bin: `@turbo/${process.platform}-${process.arch.replace('x64', '64')}/bin/turbo`,
    configure(checks, manifest) {
      Object.assign(
        manifest.scripts,
        byScript(checks, (check) => commandOf(check, manifest.scripts)),
      );
      const tasks = byScript(checks, (check) => ({
        inputs: inputsOf(check),
        outputs: check.kind === 'build' ? OUTPUTS : [],
        dependsOn: check.after.map(scriptName),
      }));
      return { 'turbo.json': { tasks } };
    },
    argv: (bin, checks) => [
      bin,
      'run',
      '--single-package',
      '--no-update-notifier',
      ...checks.map(({ id }) => scriptName(id)),
    ],
  },
  wireit: {
    bin: 'wireit/bin/wireit.js',
    configure(checks, manifest) {
      const tasks = byScript(checks, (check) => ({
        command: commandOf(check, manifest.scripts),
        files: inputsOf(check),
        output: check.kind === 'build' ? OUTPUTS : [],
        dependencies: check.after.map(scriptName),
        packageLocks: [],
      }));
      manifest.wireit = { ...tasks, 'ci-all': { dependencies: Object.keys(tasks) } };
      for (const name of Object.keys(manifest.wireit)) manifest.scripts[name] = 'wireit';
      return {};
    },
    argv: (_bin, _checks, failFast) => [
      'env',
      `WIREIT_FAILURES=${failFast ? 'kill' : 'no-new'}`,
      'npm',
      'run',
      'ci-all',
    ],
  },
  'vite-task': {
    bin: 'vite-plus/bin/vp',
    configure(checks, manifest) {
      const tasks = byScript(checks, (check) => ({
        command: commandOf(check, manifest.scripts),
        dependsOn: check.after.map(scriptName),
      }));
      const run = { tasks: { ...tasks, 'ci-all': { command: 'true', dependsOn: Object.keys(tasks) } } };
      return { 'vite.config.mjs': `/* eslint-disable */\nexport default ${JSON.stringify({ run })};\n` };
    },
    argv: (bin) => [process.execPath, bin, 'run', 'ci-all'],
  },
};

/** What agentguard runs in this repository, which is what the peers are given to run. */
function checksOf(workspace: Workspace): Check[] {
  const { steps } = JSON.parse(workspace.cli(['plan', '--json']).stdout);
  const { scripts = {} } = JSON.parse(workspace.read('package.json'));
  const lock = existsSync(workspace.path('pnpm-lock.yaml')) ? workspace.read('pnpm-lock.yaml') : '';
  const docsReader = /@eslint\/markdown|eslint-plugin-markdown/.test(lock) ? /automd|eslint/ : /automd/;
  const docsOf = (step: Check) => {
    if (docsReader.test(commandOf(step, scripts))) return ['**/*.md'];
    return step.kind === 'build' && Object.values(scripts).join().includes('README.md') ? ['README.md'] : [];
  };
  return steps
    .filter((step: { decision: string }) => step.decision === 'run')
    .map((step: Check) => ({ ...step, docs: docsOf(step) }));
}

function tool(name: string, workspace: Workspace, rest: Pick<Tool, 'configure' | 'argv'>): Tool {
  return { name, workspace, ...rest, verify: (how = {}) => workspace.run(rest.argv(how.failFast), how) };
}

/** Each peer that is installed, configured and committed in a workspace of its own from `makeWorkspace`. */
function setUpPeers(bench: Bench, checks: Check[], makeWorkspace: () => Workspace, names = bench.options.peers) {
  const modules = join(bench.options.peersFolder ?? '', 'node_modules');
  return names.flatMap((name) => {
    const peer = PEERS[name];
    if (!peer || !bench.options.peersFolder || !existsSync(join(modules, peer.bin))) {
      bench.skip(name, 'not installed in --peers-folder');
      return [];
    }
    const workspace = makeWorkspace();
    // wireit still skips what is fresh; its copies of the output would be linted.
    Object.assign(workspace.env, { CI: 'true', TURBO_TELEMETRY_DISABLED: '1', WIREIT_CACHE: 'none' });
    workspace.env.PATH += `:${join(modules, '.bin')}`;
    appendFileSync(workspace.path('.git/info/exclude'), '.turbo/\n.wireit/\n');
    const configure = () => {
      const manifest = JSON.parse(workspace.read('package.json'));
      workspace.write({ ...peer.configure(checks, manifest), 'package.json': manifest });
      appendFileSync(workspace.path('.prettierignore'), '\nturbo.json\nvite.config.mjs\n.turbo\n.wireit\n');
    };
    configure();
    workspace.commit(`set up ${name}`);
    return tool(name, workspace, {
      configure,
      argv: (failFast = false) => peer.argv(join(modules, peer.bin), checks, failFast),
    });
  });
}

/** agentguard first, with no config, and then the peers. */
export function setUpTools(bench: Bench, makeWorkspace: () => Workspace, names?: string[]): Tool[] {
  const workspace = makeWorkspace();
  const argv = (failFast = false) => [process.execPath, CLI, 'verify', ...(failFast ? ['--fail-fast'] : [])];
  const own = tool('agentguard', workspace, { configure() {}, argv });
  return [own, ...setUpPeers(bench, checksOf(workspace), makeWorkspace, names)];
}

/** Reports how many times faster agentguard was than the fastest peer, or only its time when there is no peer. */
export function reportLead(bench: Bench, name: string, times: Record<string, number>, atLeast?: number) {
  const { agentguard, ...peers } = times;
  const fastest = Math.min(...Object.values(peers));
  if (fastest === Infinity) bench.report({ name, value: agentguard, unit: 'ms' });
  else bench.report({ name, value: fastest / agentguard, unit: 'x faster', atLeast, detail: describeTimes(times) });
}
