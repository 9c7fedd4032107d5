import { posix } from 'node:path';
import type { Files } from '../shell/files.ts';
import { managerAt } from '../shell/runners/package-scripts.ts';
import { nearestPackage, type Package, readPackage, workspacePackages, workspaceRoot } from '../shell/workspaces.ts';
import { shellQuote } from '../system/quote.ts';
import { binFolders } from './judge/open-tasks.ts';
import type { Piece, ScriptInput } from './judge/types.ts';

/** What `init` appends to a `prepare` script. */
const WIRING = /( && )?\(agentguard init[^)]*\)/;
const SCRIPTS_OFF = /^\s*(ignore-?scripts\s*[=:]\s*true)/im;
const SETS_UP_HOOKS = /hookspath|\.git\/hooks|\.husky/i;

/** The packages whose scripts an install in `folder` runs: each after those that it depends on, and the root last. */
function installedPackages(folder: string, files: Files): Package[] {
  const own = nearestPackage(files, folder);
  const top = workspaceRoot(files, folder);
  const members = top === undefined ? [] : workspacePackages(files, top);
  if (!own || top === undefined || (own.dir !== top && !members.includes(own))) return own ? [own] : [];
  const ordered: Package[] = [];
  const seen = new Set<Package>();
  // Workspace packages may depend on each other in a circle.
  const visit = (one: Package): void => {
    if (seen.has(one)) return;
    seen.add(one);
    for (const member of members) if (one.dependencies.includes(member.name ?? '')) visit(member);
    ordered.push(one);
  };
  for (const member of members) visit(member);
  return [...ordered, readPackage(files, top) ?? []].flat();
}

function lifecycleEvents({ dir }: Package, files: Files): string[] {
  const { manager, version = '' } = managerAt(files, dir);
  const isModernYarn = manager === 'yarn' && /^([2-9]|\d\d)/.test(version);
  return isModernYarn ? ['postinstall'] : ['postinstall', 'prepare'];
}

function makesFiles({ decision, kind, tasks, command }: Piece): boolean {
  const writes = tasks.some((task) => task.writes);
  return decision !== 'undecided' && writes && kind !== 'test' && !SETS_UP_HOOKS.test(command);
}

/**
 * The builds and generators that a skipped install would have run through the project's own lifecycle scripts, as
 * preparation. A room has the installed packages, but nothing else that Git ignores.
 */
export function buildsOfInstall(
  install: Piece,
  input: ScriptInput,
  files: Files,
  judge: (input: ScriptInput) => Piece[],
): Piece[] {
  // An install inside a skipped check serves only that check.
  if (install.decision !== 'skip' || install.unchecked) return [];
  const runsScripts = (folder: string): boolean =>
    !['.npmrc', 'pnpm-workspace.yaml'].some((name) => SCRIPTS_OFF.test(files.read(posix.join(folder, name)) ?? ''));
  const packages = (install.installs ?? []).filter(runsScripts).flatMap((folder) => installedPackages(folder, files));
  const piecesOf = (one: Package, event: string): Piece[] => {
    const text = one.scripts[event]?.replace(WIRING, '');
    if (!text) return [];
    const enter = one.dir === input.cwd ? '' : `cd ${shellQuote(posix.relative(input.cwd, one.dir))} && `;
    const lifecycle = { script: enter + text, shell: ['sh', '-e', '{0}'], names: [], inInstall: true };
    return judge({ ...input, ...lifecycle, cleanTreeAssertedLater: false, approved: false })
      .filter(makesFiles)
      .map((piece) => ({
        ...piece,
        kind: 'setup',
        accessory: 'install',
        lineOffset: install.lineOffset,
        reason: `CI's install runs it, in the ${event} script`,
        taint: undefined,
        tasks: piece.tasks.map((task) => ({
          ...task,
          env: { npm_lifecycle_event: event, ...task.env },
          path: [...new Set([...task.path, ...binFolders(one.dir)])],
        })),
      }));
  };
  return [...new Set(packages)].flatMap((one) => lifecycleEvents(one, files).flatMap((event) => piecesOf(one, event)));
}
