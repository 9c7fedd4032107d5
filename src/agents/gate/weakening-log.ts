// Tells the user once how a turn weakened the checks, and keeps that for `record --markdown`.
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { defaultBranch, mergeBase } from '../../system/branches.ts';
import { digest } from '../../system/hash.ts';
import { describeError, formatPlace } from '../../system/problem.ts';
import type { Repo } from '../../system/repo.ts';
import { pruneState, type StateFile, stateFile } from '../../system/state.ts';
import { firstLine, inline } from '../../system/text.ts';
import { loadTree } from '../../tree/saved.ts';
import { commitTree } from '../../tree/stored.ts';
import type { Entry, Tree } from '../../tree/tree.ts';
import { inTime } from '../deadline.ts';
import type { Conversation } from '../events.ts';
import { findWeakening } from '../weakening/find.ts';
import type { Weakening } from '../weakening/weakening.ts';

const FOLDER = 'weakening';
const KEPT_DAYS = 90;
const MOST_SHOWN = 10;

/** What one turn did. Each finding comes with its file's entries before and after the turn. */
interface TurnLog {
  baseline: string;
  findings: { weakening: Weakening; before?: Entry; after?: Entry }[];
}

const logFile = (repo: Repo, name: string): StateFile<TurnLog> => stateFile(repo, `${FOLDER}/${name}`, 1);
const identityOf = ({ file, message }: Weakening): string => `${file}\0${message}`;

export async function reportWeakening(
  { repo, client, session }: Conversation,
  baseline: Tree,
  tree: Tree,
  told: readonly string[],
): Promise<{ note?: string; keys?: string[] }> {
  try {
    const found = await inTime('comparing the files', () => findWeakening(baseline, tree));
    if (found.length === 0) return {};
    const findings = found.map((weakening) => ({
      weakening,
      before: baseline.files.get(weakening.file),
      after: tree.files.get(weakening.file),
    }));
    logFile(repo, digest(client, session, baseline.id)).tryWrite({ baseline: baseline.id, findings });
    pruneState(repo, FOLDER, { days: KEPT_DAYS });
    const keyOf = (weakening: Weakening): string => digest(baseline.id, identityOf(weakening)).slice(0, 12);
    const fresh = found.filter((weakening) => !told.includes(keyOf(weakening)));
    return fresh.length > 0 ? { note: weakeningNote(fresh), keys: fresh.map(keyOf) } : {};
  } catch (error) {
    return { note: `agentguard could not look for weakened checks: ${firstLine(describeError(error), 500)}` };
  }
}

function weakeningNote(found: readonly Weakening[]): string {
  const lines = found.slice(0, MOST_SHOWN).map((one) => inline(`- ${formatPlace(one)}: ${one.message}`));
  if (found.length > MOST_SHOWN)
    lines.push(`- and ${found.length - MOST_SHOWN} more, in \`agentguard record --markdown\``);
  return ['agentguard: this turn weakened the checks.', ...lines].join('\n');
}

/** What agents' turns weakened and `tree` still has. What was undone, or is on the remote default branch, is left out. */
export async function reportedWeakening(repo: Repo, tree: Tree): Promise<Weakening[]> {
  const folder = join(repo.stateDir, FOLDER);
  const logs = (existsSync(folder) ? readdirSync(folder) : []).flatMap((name) => logFile(repo, name).read() ?? []);
  if (logs.length === 0) return [];
  const remote = defaultBranch(repo);
  const base = remote?.isRemote ? mergeBase(repo, 'HEAD', remote) : undefined;
  const merged = base ? commitTree(repo, base, tree) : undefined;
  const standing = new Map<string, Weakening>();
  for (const log of logs) {
    for (const weakening of await stillIn(repo, tree, log, merged)) standing.set(identityOf(weakening), weakening);
  }
  return [...standing.values()].sort((a, b) => a.file.localeCompare(b.file) || (a.line ?? 0) - (b.line ?? 0));
}

async function stillIn(repo: Repo, tree: Tree, log: TurnLog, merged: Tree | undefined): Promise<Weakening[]> {
  const open = log.findings.filter(({ weakening: { file }, before }) => {
    const entry = tree.files.get(file);
    const isMerged = merged && merged.files.get(file) === entry;
    return entry !== before && !isMerged;
  });
  const isUntouched = open.every(({ weakening, after }) => tree.files.get(weakening.file) === after);
  const baseline = isUntouched ? undefined : loadTree(repo, log.baseline);
  if (!baseline) return open.map(({ weakening }) => weakening);
  const wanted = new Set(open.map(({ weakening }) => identityOf(weakening)));
  return (await findWeakening(baseline, tree)).filter((weakening) => wanted.has(identityOf(weakening)));
}
