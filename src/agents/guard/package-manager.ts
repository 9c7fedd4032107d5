import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { isKnown, programOf, resolvePath, type SimpleCommand } from '../../shell/command.ts';
import { foldersUpFrom } from '../../shell/files.ts';
import { entryOf, hasOption, list, optionValues, parseArguments } from '../../shell/options.ts';
import { type ManagerCall, managerCall } from '../../shell/package-managers.ts';
import { expandHome, pathWithin, readManifest, realPath } from './location.ts';
import { agentguardArguments } from './own-command.ts';
import { type GuardContext, type Refusal, refuse } from './tool-call.ts';

/** By manager: the files that show it is in use, and its verbs for installing everything and for adding a package. */
type Family = Record<string, { files: string; install: string; add: string }>;

const NODE: Family = {
  pnpm: { files: 'pnpm-lock.yaml pnpm-workspace.yaml', install: 'install', add: 'add' },
  yarn: { files: 'yarn.lock', install: 'install', add: 'add' },
  bun: { files: 'bun.lock bun.lockb', install: 'install', add: 'add' },
  npm: { files: 'package-lock.json npm-shrinkwrap.json', install: 'install', add: 'install' },
};
const PYTHON: Family = {
  uv: { files: 'uv.lock', install: 'sync', add: 'add' },
  poetry: { files: 'poetry.lock', install: 'install', add: 'add' },
  pdm: { files: 'pdm.lock', install: 'install', add: 'add' },
  pipenv: { files: 'Pipfile.lock', install: 'install', add: 'install' },
};

const INSTALLING =
  list(`install i in ins inst isntall add a ci clean-install it cit install-test remove rm r uninstall un update
  up upgrade dedupe ddp prune link ln rebuild rb import fetch sync lock`);
const FOLDER_OPTIONS = list('--prefix -C --dir --cwd --directory --project');
/** With these, nothing in the project changes. */
const HARMLESS = list('-g --global --dry-run -h --help --version --script');

export function guardPackageManager(command: SimpleCommand, { repo }: GuardContext): Refusal | undefined {
  const call = managerCall(command);
  const [name, family] = call ? [call.manager, NODE] : [programOf(command), PYTHON];
  if (!entryOf(family, name) || agentguardArguments(command)) return undefined;
  // After a script's name, options are the script's own.
  const parsed = call?.verb === 'run' ? call : parseArguments(command.argv.slice(1), [...FOLDER_OPTIONS, '--location']);
  if (hasOption(parsed, ...HARMLESS) || optionValues(parsed, '--location').includes('global')) return undefined;
  const cwd = optionValues(parsed, ...FOLDER_OPTIONS).reduce(resolvePath, command.cwd);
  const folder = isKnown(cwd) ? pathWithin(repo.root, realPath(expandHome(cwd))) : undefined;
  if (folder === undefined) return undefined;
  if (!(call ? installsOrRuns(call) : INSTALLING.includes(parsed.operands[0] ?? ''))) return undefined;

  const inUse = foldersUpFrom(folder)
    .map((above) => managersIn(join(repo.root, above), family))
    .find((found) => found.length > 0);
  const [right = name] = inUse ?? [];
  const verbs = family[right];
  if (!verbs || !inUse || inUse.includes(name)) return undefined;
  return refuse(
    'packageManager',
    `This project uses ${right}, not ${name}. Use \`${right} ${verbs.install}\`, \`${right} ${verbs.add} <package>\` or \`${right} run <script>\` instead.`,
  );
}

function installsOrRuns({ manager, verb, operands: [subject] }: ManagerCall): boolean {
  if (verb === 'audit') return subject === 'fix';
  if (verb !== 'run') return INSTALLING.includes(verb);
  // Without a name it lists the scripts, and with a file Bun is only a runtime.
  return subject !== undefined && !(manager === 'bun' && /\.[cm]?[jt]sx?$|\W\s|[()]/.test(subject));
}

/** What `package.json` declares beats a stray lockfile. */
function managersIn(folder: string, family: Family): string[] {
  const { packageManager, devEngines } = readManifest(folder);
  const declared = [packageManager ?? devEngines?.packageManager]
    .flat()
    .map((entry) => String((entry as { name?: unknown } | undefined)?.name ?? entry).replace(/^\^|@.*/g, ''))
    .filter((name) => entryOf(family, name));
  if (declared.length > 0) return declared;
  return Object.entries(family)
    .filter(([, { files }]) => list(files).some((file) => existsSync(join(folder, file))))
    .map(([name]) => name);
}
