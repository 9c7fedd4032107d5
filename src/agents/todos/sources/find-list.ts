import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isOpen, readList } from '../list.ts';
import type { Conversation, Todo, TurnEnd } from '../types.ts';
import { readClaudeTasks } from './claude-tasks.ts';
import { readJournal } from './journal.ts';
import { readOwnList } from './own-list.ts';
import type { TranscriptTail } from './transcript.ts';

export interface FoundList {
  /** Never empty. */
  tasks: Todo[];
  /** It is the list of `agentguard todo`. */
  isOwn: boolean;
}

/** The client's list, unless only our own has open tasks. */
export async function findList(
  conversation: Conversation,
  turn: TurnEnd,
  tail: TranscriptTail,
): Promise<FoundList | undefined> {
  const lists = [
    { tasks: (await clientList(conversation, turn, tail)) ?? [], isOwn: false },
    { tasks: readOwnList(conversation) ?? [], isOwn: true },
  ];
  return lists.find(({ tasks }) => tasks.some(isOpen)) ?? lists.find(({ tasks }) => tasks.length > 0);
}

async function clientList(
  conversation: Conversation,
  turn: TurnEnd,
  tail: TranscriptTail,
): Promise<Todo[] | undefined> {
  const handedOver = readList(turn.list);
  if (handedOver) return handedOver;
  if (conversation.client === 'copilot' && turn.transcriptPath) {
    const database = join(dirname(turn.transcriptPath), 'session.db');
    if (existsSync(database)) return (await import('./copilot.ts')).readCopilotTodos(database);
  }
  const journal = readJournal(conversation);
  if (journal?.isWhole) return journal.tasks;
  const taskFiles = conversation.client === 'claude' ? readClaudeTasks(conversation.session) : undefined;
  return taskFiles ?? journal?.tasks ?? tail.lastList();
}
