// State per conversation: one folder under `.agentguard/conversations/`, with one file for each part that keeps any.
import { readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { digest } from '../system/hash.ts';
import type { Repo } from '../system/repo.ts';
import { type StateFile, stateFile } from '../system/state.ts';
import type { Conversation } from './events.ts';

type ConversationId = Omit<Conversation, 'repo'>;

const FOLDER = 'conversations';
const KEPT_MS = 7 * 24 * 60 * 60 * 1000;

/** From `.agentguard/`. The id is hashed, since a client may send any text. */
export function conversationFolder({ client, session }: ConversationId): string {
  return `${FOLDER}/${client}-${digest(session).slice(0, 16)}`;
}

export function conversationFile<Data>(
  repo: Repo,
  conversation: ConversationId,
  name: string,
  version: number,
): StateFile<Data> {
  return stateFile(repo, `${conversationFolder(conversation)}/${name}`, version);
}

/** Every conversation's folder, from `.agentguard/`, the most recently written first. */
export function conversationFolders(repo: Repo): { folder: string; writtenAt: number }[] {
  try {
    return readdirSync(join(repo.stateDir, FOLDER), { withFileTypes: true })
      .filter((entry) => entry.isDirectory())
      .map(({ name }) => ({
        folder: `${FOLDER}/${name}`,
        writtenAt: statSync(join(repo.stateDir, FOLDER, name), { throwIfNoEntry: false })?.mtimeMs ?? 0,
      }))
      .sort((a, b) => b.writtenAt - a.writtenAt);
  } catch {
    return [];
  }
}

export function pruneConversations(repo: Repo, now: number): void {
  for (const { folder, writtenAt } of conversationFolders(repo)) {
    const isOurs = /\/[a-z]+-[0-9a-f]{16}$/.test(folder);
    if (isOurs && now - writtenAt > KEPT_MS) rmSync(join(repo.stateDir, folder), { recursive: true, force: true });
  }
}
