import { createInterface } from 'node:readline/promises';
import { EXIT } from './output.ts';

/** What a person types after `question`, trimmed; nothing when the input ends. */
export async function ask(question: string): Promise<string> {
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  terminal.on('SIGINT', () => process.exit(EXIT.interrupted));
  const ended = new Promise<string>((resolve) => terminal.on('close', () => resolve('')));
  const answer = await Promise.race([terminal.question(`${question} `).catch(() => ''), ended]);
  terminal.close();
  return answer.trim();
}
