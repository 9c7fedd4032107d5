import type { CallToolResult, Tool } from '@modelcontextprotocol/sdk/types.js';
import { toJsonSchema } from '@valibot/to-json-schema';
import * as v from 'valibot';
import { Problem } from '../../system/problem.ts';

export interface CallContext {
  /** Fires when the client cancels the call or goes away. */
  signal: AbortSignal;
  /** Tells a client that asked for progress that the call is alive. */
  progress(message: string): void;
}

export interface ServedTool {
  definition: Tool;
  call(input: Record<string, unknown>, context: CallContext): Promise<CallToolResult>;
}

/** A tool whose arguments are checked against the schema that clients see. */
export function defineTool<Entries extends v.ObjectEntries>(
  about: Omit<Tool, 'inputSchema'>,
  entries: Entries,
  run: (
    input: v.InferOutput<v.StrictObjectSchema<Entries, undefined>>,
    context: CallContext,
  ) => Promise<CallToolResult>,
): ServedTool {
  const schema = v.strictObject(entries);
  return {
    definition: { ...about, inputSchema: toJsonSchema(schema) as Tool['inputSchema'] },
    async call(input, context) {
      const result = v.safeParse(schema, input);
      if (result.success) return run(result.output, context);
      throw new Problem(`bad argument "${v.getDotPath(result.issues[0])}": ${result.issues[0].message}`, {
        next: `The arguments are: ${Object.keys(entries).join(', ')}.`,
      });
    },
  };
}

export function textResult(text: string, isError = false): CallToolResult {
  return { content: [{ type: 'text', text }], isError };
}
