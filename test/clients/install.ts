// Installs the pinned clients, and a Node that can run them, into a cache outside the checkout.
import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { promisify } from 'node:util';

const CACHE =
  process.env.AGENTGUARD_CLIENTS_CACHE ??
  join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'agentguard-test-clients');
const NODE_MAJOR = 24;
const ATTEMPTS = 3;

// Install scripts are off, so a client whose script only picks a native binary is installed as that binary's package.
const PINNED = {
  claude: [`@anthropic-ai/claude-code-linux-${process.arch}`, '2.1.358', 'claude'],
  codex: ['@openai/codex', '0.177.4', 'bin/codex.js'],
  gemini: ['@google/gemini-cli', '0.72.0', 'bundle/gemini.js'],
  copilot: [`@github/copilot-linux-${process.arch}`, '1.0.102', 'copilot'],
  opencode: [`opencode-linux-${process.arch}`, '1.19.5', 'bin/opencode'],
  pi: ['@earendil-works/pi-coding-agent', '1.11.0', '../../.bin/pi'],
};

const folderOf = (client) => join(CACHE, `${client}-${PINNED[client][1]}`);
const needsNode = Number.parseInt(process.versions.node, 10) < NODE_MAJOR;
const nodeFolder = join(CACHE, `node-${NODE_MAJOR}`);

export const CLIENT_NODE = needsNode ? join(nodeFolder, 'bin/node') : process.execPath;
export const packageOf = (client) => join(folderOf(client), 'node_modules', PINNED[client][0]);
export const programOf = (client) => join(packageOf(client), PINNED[client][2]);

/** The marker is written last, so an interrupted download is never taken for an install. */
async function installOnce(folder, proof, program, args, env = process.env) {
  const marker = join(folder, 'installed');
  for (let attempt = 1; !existsSync(marker); attempt++) {
    rmSync(folder, { recursive: true, force: true });
    try {
      await promisify(execFile)(program, args, { cwd: CACHE, env, timeout: 600_000, maxBuffer: 2 ** 26 });
      if (!existsSync(proof)) throw new Error(`${proof} is missing`);
      writeFileSync(marker, '');
    } catch (cause) {
      if (attempt === ATTEMPTS) throw new Error(`Could not install ${folder} with ${program}`, { cause });
    }
  }
}

export async function setup() {
  if (process.platform !== 'linux') throw new Error('The real clients run in Linux network namespaces.');
  mkdirSync(CACHE, { recursive: true });
  if (needsNode) {
    const args = ['create', '-y', '-q', '-p', nodeFolder, '-c', 'conda-forge', `nodejs=${NODE_MAJOR}`];
    await installOnce(nodeFolder, CLIENT_NODE, 'micromamba', args);
  }
  const env = { ...process.env, PATH: [dirname(CLIENT_NODE), process.env.PATH].join(delimiter) };
  const flags = ['--ignore-scripts', '--no-audit', '--no-fund', '--no-package-lock', '--include=optional'];
  await Promise.all(
    Object.entries(PINNED).map(([client, [name, version]]) => {
      const args = ['install', '--prefix', folderOf(client), ...flags, `${name}@${version}`];
      return installOnce(folderOf(client), programOf(client), 'npm', args, env);
    }),
  );
}
