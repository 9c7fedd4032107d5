import { lstatSync, readFileSync, readlinkSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Config } from '../config/load.ts';
import { digest, digestBytes } from '../system/hash.ts';
import { realPath } from '../system/inside.ts';
import { describeError } from '../system/problem.ts';
import { shellJoin } from '../system/quote.ts';
import type { Repo } from '../system/repo.ts';
import { activeSkills, type Skill } from './catalog.ts';
import { filesOfSkill } from './folders.ts';
import { parseServers, readServersFile, SERVERS_FILE, type ServerConfig } from './servers.ts';

/** What a person approves before a skill may start its servers. */
export interface SkillApproval {
  subject: string;
  /** Changes with `mcp.json` and with any other file of the skill, since a server's code often lies there. */
  content: string;
  /** What would be started, for the person to read. */
  summary: string[];
}

export function skillApprovals(repo: Repo, config: Config): SkillApproval[] {
  if (!config.skills?.allowMCP) return [];
  return activeSkills(repo.root, config).flatMap((skill) => {
    const servers = readServersFile(skill.folder);
    return servers === undefined ? [] : [approvalOf(skill, servers)];
  });
}

/** `servers` is the text of the skill's `mcp.json`. */
export function approvalOf(skill: Skill, servers: string): SkillApproval {
  const files = filesOfSkill(skill.folder).map((path) => [path, fingerprint(join(skill.folder, path))]);
  return { subject: `skill:${skill.name}`, content: `${servers}\n${digest(files)}`, summary: describeServers(servers) };
}

function fingerprint(path: string): string {
  const link = lstatSync(path).isSymbolicLink() ? readlinkSync(path) : '';
  return realPath(path) && statSync(path).isFile() ? link + digestBytes(readFileSync(path)) : link;
}

function describeServers(text: string): string[] {
  try {
    return [...parseServers(SERVERS_FILE, text)].map(([name, server]) => `${name}: ${describeServer(server)}`);
  } catch (error) {
    return [`nothing, because of ${describeError(error)}`];
  }
}

function describeServer(server: ServerConfig): string {
  const pairs = (values: Record<string, string>): string[] => Object.entries(values).map((pair) => pair.join('='));
  if ('url' in server) return shellJoin([server.url, ...pairs(server.headers)]);
  return shellJoin([...pairs(server.env), server.command, ...server.args]) + (server.cwd ? ` (in ${server.cwd})` : '');
}
