// Runs a real client against a scripted model, with no network, an empty HOME and a made-up key.
import { readFileSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { expect } from 'vitest';
import { agentRepo } from '../support/agents.ts';
import { CLIENT_NODE, packageOf, programOf } from './install.ts';

export const REAL_CLIENTS = ['claude', 'codex', 'gemini', 'copilot', 'opencode', 'pi'];

const SHELL_TOOLS = {
  claude: (command) => ({ tool: 'Bash', input: { command, description: 'A step' } }),
  codex: (cmd) => ({ tool: 'exec_command', input: { cmd, login: false, yield_time_ms: 30_000 } }),
  gemini: (command) => ({ tool: 'run_shell_command', input: { command } }),
  copilot: (command) => ({ tool: 'bash', input: { command, description: 'A step', initial_wait: 120 } }),
  opencode: (command) => ({ tool: 'bash', input: { command, description: 'A step' } }),
  pi: (command) => ({ tool: 'bash', input: { command } }),
};

const patch = (path, text) => `*** Begin Patch\n*** Add File: ${path}\n+${text}\n*** End Patch\n`;

const WRITE_TOOLS = {
  claude: (file_path, content) => ({ tool: 'Write', input: { file_path, content } }),
  codex: (path, text) => ({ tool: 'apply_patch', input: patch(path, text) }),
  gemini: (file_path, content) => ({ tool: 'write_file', input: { file_path, content } }),
  copilot: (path, file_text) => ({ tool: 'create', input: { path, file_text } }),
  opencode: (filePath, content) => ({ tool: 'write', input: { filePath, content } }),
  pi: (path, content) => ({ tool: 'write', input: { path, content } }),
};

export const write = (client, path, text) => WRITE_TOOLS[client](path, text);
export const shell = (client, command) => SHELL_TOOLS[client](command);
export const say = (text) => ({ say: text });

export function clientRepo(agents, files = {}) {
  const PATH = [dirname(CLIENT_NODE), process.env.PATH, '/usr/sbin', '/sbin'].join(delimiter);
  const repo = agentRepo(agents, files, { PATH });
  // A pass is keyed on the installed packages, which a client's own runtime may list in another order than Node.
  for (const name of 'abcdefghij') repo.write({ [`node_modules/${name}/package.json`]: { name } });
  return repo;
}

/** Gives the body of each request that the model got, and what the client printed. */
export async function drive(repo, client, script, options = {}) {
  const [jobFile, resultFile] = [join(repo.base, 'job.json'), join(repo.base, 'result.json')];
  const job = { client, script, resultFile, program: programOf(client), packageFolder: packageOf(client) };
  writeFileSync(jobFile, JSON.stringify({ ...job, limitMs: 300_000, ...options }));
  // With its own process ids, everything in the namespace ends when its first process does.
  const namespaces = ['--net', '--pid', '--fork', '--mount-proc', '--kill-child'];
  const asUser = process.getuid() === 0 ? [] : ['--map-root-user'];
  const inside = [CLIENT_NODE, join(import.meta.dirname, 'inside.mjs'), jobFile];
  const ended = await repo.start('unshare', [...asUser, ...namespaces, ...inside]).ended;
  expect(ended.status, ended.output).toBe(0);
  const { status, requests } = JSON.parse(readFileSync(resultFile, 'utf8'));
  expect(status, ended.output).toBe(0);
  return { requests, output: ended.output };
}

/** How many of agentguard's send-backs each request holds. Claude Code quotes each a second time, as a hook's error. */
export function sendBacksIn(requests) {
  return requests.map((body) => body.split(/(?<!": )\[agentguard\] /).length - 1);
}
