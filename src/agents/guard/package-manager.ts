import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { isKnown, programOf, resolvePath, type SimpleCommand } from '../../shell/command.ts';
import { foldersUpFrom } from '../../shell/files.ts';
import { entryOf, hasOption, list, optionValues, parseArguments } from '../../shell/options.ts';
import { expandHome, pathWithin, readManifest, realPath } from './location.ts';
import { agentguardArguments } from './own-command.ts';
import { type GuardContext, type Refusal, refuse } from './tool-call.ts';

interface Manager {
  family: 'node' | 'python';
  /** Files that show it is in use. */
  files: string;
  /** Verbs that install or run scripts. */
  verbs: string;
  /** It runs a script by its bare name. */
  runsBareNames?: boolean;
  install: string;
  add: string;
}

const NODE_VERBS = 'install i add remove rm uninstall un update up upgrade dedupe prune link rebuild run run-script';
const MANAGERS: Record<string, Manager> = {
  npm: {
    family: 'node',
    files: 'package-lock.json npm-shrinkwrap.json',
    verbs: `${NODE_VERBS} test t tst start stop restart ci clean-install in ins inst isntall it cit install-test r ddp ln rb`,
    install: 'install',
    add: 'install',
  },
  pnpm: {
    family: 'node',
    files: 'pnpm-lock.yaml pnpm-workspace.yaml',
    verbs: `${NODE_VERBS} test t start import fetch build dev lint`,
    runsBareNames: true,
    install: 'install',
    add: 'add',
  },
  yarn: {
    family: 'node',
    files: 'yarn.lock',
    verbs: `${NODE_VERBS} test start import workspace build dev lint`,
    runsBareNames: true,
    install: 'install',
    add: 'add',
  },
  bun: {
    family: 'node',
    files: 'bun.lock bun.lockb',
    verbs: `${NODE_VERBS} a ci`,
    runsBareNames: true,
    install: 'install',
    add: 'add',
  },
  uv: { family: 'python', files: 'uv.lock', verbs: 'add remove sync lock', install: 'sync', add: 'add' },
  poetry: {
    family: 'python',
    files: 'poetry.lock',
    verbs: 'add remove install sync lock update',
    install: 'install',
    add: 'add',
  },
  pdm: {
    family: 'python',
    files: 'pdm.lock',
    verbs: 'add remove install sync lock update',
    install: 'install',
    add: 'add',
  },
  pipenv: {
    family: 'python',
    files: 'Pipfile.lock',
    verbs: 'install uninstall sync lock update',
    install: 'install',
    add: 'install',
  },
};

const FOLDER_OPTIONS = list('--prefix -C --dir --cwd --directory --project');
const VALUED = [
  ...FOLDER_OPTIONS,
  ...list('--filter -F --workspace --registry --loglevel --reporter --cache --location'),
];
/** With these, nothing in the project changes. */
const HARMLESS = list('-g --global --dry-run -h --help -v --version --script');

export function guardPackageManager(command: SimpleCommand, { repo }: GuardContext): Refusal | undefined {
  const name = programOf(command).replace(/^yarnpkg$/, 'yarn');
  const manager = entryOf(MANAGERS, name);
  if (!manager || agentguardArguments(command)) return undefined;
  const parsed = parseArguments(command.argv.slice(1), name === 'npm' ? [...VALUED, '-w'] : VALUED);
  if (hasOption(parsed, ...HARMLESS) || optionValues(parsed, '--location').includes('global')) return undefined;
  const cwd = optionValues(parsed, ...FOLDER_OPTIONS).reduce(resolvePath, command.cwd);
  const folder = isKnown(cwd) ? pathWithin(repo.root, realPath(expandHome(cwd))) : undefined;
  if (folder === undefined) return undefined;
  const folders = foldersUpFrom(folder).map((above) => join(repo.root, above));
  if (!actsOnProject(name, manager, parsed.operands, folders)) return undefined;
  const inUse = folders.map((above) => managersIn(above, manager.family)).find((found) => found.length > 0) ?? [];
  const [right] = inUse;
  if (!right || inUse.includes(name)) return undefined;
  const { install, add } = MANAGERS[right] ?? manager;
  return refuse(
    'packageManager',
    `This project uses ${right}, not ${name}. Use \`${right} ${install}\`, \`${right} ${add} <package>\` or \`${right} run <script>\` instead.`,
  );
}

function actsOnProject(name: string, manager: Manager, operands: readonly string[], folders: string[]): boolean {
  const [verb, subject] = operands;
  if (verb === undefined) return name === 'yarn';
  if (verb === 'audit') return subject === 'fix';
  if (verb === 'workspaces') return subject === 'foreach' || subject === 'run' || subject === 'focus';
  // Without a name it lists the scripts, and with a file Bun is only a runtime.
  if (verb === 'run' && (subject === undefined || (name === 'bun' && /\.[cm]?[jt]sx?$/.test(subject)))) return false;
  if (list(manager.verbs).includes(verb)) return true;
  if (!manager.runsBareNames || (name === 'bun' && (verb === 'test' || verb === 'build'))) return false;
  return folders.some((folder) => entryOf(readManifest(folder).scripts, verb) !== undefined);
}

/** What `package.json` declares beats a stray lockfile. */
function managersIn(folder: string, family: Manager['family']): string[] {
  const { packageManager, devEngines } = family === 'node' ? readManifest(folder) : {};
  const declared = [packageManager ?? devEngines?.packageManager]
    .flat()
    .map((entry) => String((entry as { name?: unknown } | undefined)?.name ?? entry).replace(/^\^|@.*/g, ''))
    .filter((name) => entryOf(MANAGERS, name));
  if (declared.length > 0) return declared;
  return Object.entries(MANAGERS)
    .filter(
      ([, manager]) => manager.family === family && list(manager.files).some((file) => existsSync(join(folder, file))),
    )
    .map(([name]) => name);
}
