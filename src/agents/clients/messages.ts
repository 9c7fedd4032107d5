// Messages in the shapes of pi and OpenCode.
import { fieldsOf, listOf, textOf } from '../../system/fields.ts';

/** The text of an OpenCode message, without what OpenCode itself added. */
export function textOfParts(parts: unknown): string {
  const typed = listOf(parts).map(fieldsOf);
  return typed
    .flatMap((part) => (part.type === 'text' && !part.synthetic ? (textOf(part, 'text') ?? []) : []))
    .join('\n');
}

/** A send-back as an entry of pi's session. */
export function customMessage(content: string): object {
  return { type: 'custom_message', customType: 'agentguard', content, display: true };
}
