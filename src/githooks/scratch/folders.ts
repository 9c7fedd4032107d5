import { randomBytes } from 'node:crypto';
import * as fs from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { digest } from '../../system/hash.ts';
import { pathInside } from '../../system/inside.ts';
import { errorCode, Problem } from '../../system/problem.ts';
import { isAlive, processSpace } from '../../system/processes.ts';
import type { Repo } from '../../system/repo.ts';

// A slot is a folder, with a marker beside it: `<slot>.idle`, or `<slot>.<owner>` while in use. Renaming the marker
// claims it. A killed run's slot is never used again, because its steps may live on and write there.
const IDLE = 'idle';
const SPACE = digest(processSpace()).slice(0, 8);
const OWNER = `${process.pid}-${SPACE}`;
const DAY_MS = 24 * 60 * 60 * 1000;
const MAX_IDLE_MS = 14 * DAY_MS;

export interface Slot {
  /** Named like the worktree, as some tools read the name. */
  checkout: string;
  release(): void;
}

function candidateHomes(): string[] {
  const cache = process.env.XDG_CACHE_HOME || join(homedir(), '.cache');
  return [join(cache, 'agentguard', 'checkouts'), join(tmpdir(), `agentguard-checkouts-${process.getuid?.() ?? 0}`)];
}

function isPrivate(folder: string): boolean {
  const stats = fs.lstatSync(folder, { throwIfNoEntry: false });
  return Boolean(stats?.isDirectory() && stats.uid === (process.getuid?.() ?? stats.uid));
}

function prefixOf(repo: Repo): string {
  return `${digest(repo.root).slice(0, 12)}-`;
}

function markers(home: string): { slot: string; owner: string }[] {
  return fs.readdirSync(home).flatMap((name) => {
    const [slot, owner] = name.split('.');
    return slot && owner ? [{ slot, owner }] : [];
  });
}

function take(home: string, slot: string, owner: string): boolean {
  try {
    fs.renameSync(join(home, `${slot}.${owner}`), join(home, `${slot}.${OWNER}`));
    return true;
  } catch {
    return false;
  }
}

function ageOf(marker: string): number {
  return Date.now() - fs.statSync(marker).mtimeMs;
}

/** A run in a sandbox or a container has process ids of its own, so only its age tells. */
function wasKilled(home: string, slot: string, owner: string): boolean {
  const [pid, space] = owner.split('-');
  return space === SPACE ? !isAlive(Number(pid)) : ageOf(join(home, `${slot}.${owner}`)) > DAY_MS;
}

/** Removes the slots of killed runs, and those idle ones that `isUnwanted` picks. */
function sweep(home: string, isUnwanted: (slot: string) => boolean): void {
  for (const { slot, owner } of markers(home)) {
    try {
      const isSpare = owner === IDLE ? isUnwanted(slot) : wasKilled(home, slot, owner);
      if (!isSpare || !take(home, slot, owner)) continue;
      fs.rmSync(join(home, slot), { recursive: true, force: true, maxRetries: 2 });
      fs.rmSync(join(home, `${slot}.${OWNER}`));
    } catch (error) {
      // Another run got there first, or a stray step still writes there. A later sweep will do.
      if (!errorCode(error)) throw error;
    }
  }
}

/** Outside the worktree, so that no tool finds the user's files by walking up. */
export function claimSlot(repo: Repo): Slot {
  for (const home of candidateHomes().filter((folder) => pathInside(repo.root, folder) === undefined)) {
    try {
      fs.mkdirSync(home, { recursive: true, mode: 0o700 });
      if (isPrivate(home)) return claimIn(fs.realpathSync.native(home), repo);
    } catch (error) {
      // Sandboxes close the cache folder, and only a write shows it.
      if (!errorCode(error)) throw error;
    }
  }
  throw new Problem('there is no folder for a scratch checkout', {
    next: 'Set XDG_CACHE_HOME to a folder outside the repository that you can write to.',
  });
}

function claimIn(home: string, repo: Repo): Slot {
  const prefix = prefixOf(repo);
  const reused = markers(home).find(
    ({ slot, owner }) => slot.startsWith(prefix) && owner === IDLE && take(home, slot, owner),
  );
  const name = reused?.slot ?? prefix + randomBytes(4).toString('hex');
  const marker = join(home, `${name}.${OWNER}`);
  fs.writeFileSync(marker, repo.root);
  sweep(home, (slot) => {
    const idle = join(home, `${slot}.${IDLE}`);
    return slot.startsWith(prefix) || ageOf(idle) > MAX_IDLE_MS || !fs.existsSync(fs.readFileSync(idle, 'utf8'));
  });
  const checkout = join(home, name, 'checkout', basename(repo.root));
  fs.mkdirSync(checkout, { recursive: true });
  return { checkout, release: () => fs.renameSync(marker, join(home, `${name}.${IDLE}`)) };
}

export function removeScratchCheckouts(repo: Repo): void {
  for (const home of candidateHomes().filter(isPrivate)) sweep(home, (slot) => slot.startsWith(prefixOf(repo)));
}
