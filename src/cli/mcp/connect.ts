import { existsSync } from 'node:fs';
import { isAbsolute, join, resolve } from 'node:path';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import { expandVariables, type ServerConfig } from '../../skills/servers.ts';

/** One server of a skill's `mcp.json`. */
export interface SkillServer {
  name: string;
  server: ServerConfig;
  /** The skill's folder. */
  folder: string;
  root: string;
}

/** A program gets the SDK's few safe variables and those that `mcp.json` names, never the whole environment. */
export async function transportFor({ server: declared, folder, root }: SkillServer): Promise<Transport> {
  const server = expandVariables(declared, { ...process.env, SKILL_DIR: folder });
  if ('url' in server) {
    const { StreamableHTTPClientTransport } = await import('@modelcontextprotocol/sdk/client/streamableHttp.js');
    return new StreamableHTTPClientTransport(new URL(server.url), { requestInit: { headers: server.headers } });
  }
  const { command, args, env } = server;
  const namesOwnFile = [command, ...args].some(
    (word) => /\w/.test(word) && !isAbsolute(word) && existsSync(join(folder, word)),
  );
  const cwd = server.cwd === undefined ? (namesOwnFile ? folder : root) : resolve(folder, server.cwd);
  return new StdioClientTransport({ command, args, env, cwd });
}
