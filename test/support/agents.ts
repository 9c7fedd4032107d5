// Repositories wired for coding agents, and stand-ins that call the wiring as each client does.

import * as fs from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { wire } from './hooks.ts';
import { createRepo, PROJECT, type TestRepo, workflow } from './rig.ts';

/** One check, which fails when src/a.js says so. */
export const CHECKED = {
  '.github/workflows/ci.yml': workflow('npm test'),
  '.gitignore': 'node_modules\n',
  'package.json': { name: 'sample', scripts: { test: 'node check.cjs' } },
  'check.cjs': `const fs = require('node:fs');
if (fs.readFileSync('src/a.js', 'utf8').includes('broken')) throw new Error('a.js is broken');
`,
  'src/a.js': 'export const a = 1;\n',
  'README.md': '# Sample\n',
};

/** Has this build installed and wired for `agents`, on the branch `work`, with `main` pushed. */
export function agentRepo(agents: string, files = {}, env = {}, name = 'repo') {
  const repo = createRepo({ ...CHECKED, ...files }, { name });
  Object.assign(repo.env, env);
  fs.mkdirSync(repo.path('node_modules/.bin'), { recursive: true });
  // A copy, since some clients refuse a command that leads out of the repository.
  for (const name of ['package.json', 'dist', 'assets']) {
    fs.cpSync(join(PROJECT, name), repo.path(`node_modules/agentguard/${name}`), { recursive: true });
  }
  const lefthook = `node_modules/lefthook-${process.platform}-${process.arch}`;
  fs.symlinkSync(join(PROJECT, lefthook), repo.path(lefthook));
  fs.symlinkSync('../agentguard/dist/cli.cjs', repo.path('node_modules/.bin/agentguard'));
  return wire(repo, '--agents', agents);
}

/** One conversation over `hook portable`. */
export function portable(repo: TestRepo, session = 'one') {
  const send = (request: object, options = {}) => {
    const result = repo.cli(['hook', 'portable'], { input: JSON.stringify(request), ...options });
    if (result.status !== (result.json().ok ? 0 : 1)) throw new Error(`exit ${result.status}: ${result.output}`);
    return result.json();
  };
  return {
    send,
    start: (prompt = 'Go.') => send({ event: 'turn-start', session, prompt }),
    end: (fields = {}, options = {}) => send({ event: 'turn-end', session, ...fields }, options),
  };
}

const named = (fields: object, [start, tool, end]: string[], shell: string) => ({
  start: (prompt: string) => [start, { ...fields, hook_event_name: start, prompt }],
  shell: (command: string) => [tool, { ...fields, hook_event_name: tool, tool_name: shell, tool_input: { command } }],
  end: () => [end, { ...fields, hook_event_name: end, stop_hook_active: false }],
});
const CLAUDE_EVENTS = ['UserPromptSubmit', 'PreToolUse', 'Stop'];
const CLAUDE_FILE = '.claude/settings.json';
const CURSOR_FIELDS = { conversation_id: 's', cursor_version: '3.0' };

/** For each way in which a client calls a command: the settings file that it reads, and its payloads. */
export const CALLERS = {
  claude: { file: CLAUDE_FILE, ...named({ session_id: 's', permission_mode: 'default' }, CLAUDE_EVENTS, 'Bash') },
  codex: { file: '.codex/hooks.json', ...named({ session_id: 's', turn_id: 't' }, CLAUDE_EVENTS, 'Bash') },
  gemini: {
    file: '.gemini/settings.json',
    ...named({ session_id: 's', timestamp: 'now' }, ['BeforeAgent', 'BeforeTool', 'AfterAgent'], 'run_shell_command'),
  },
  cursor: {
    file: '.cursor/hooks.json',
    ...named(CURSOR_FIELDS, ['beforeSubmitPrompt', 'preToolUse', 'stop'], 'Shell'),
  },
  copilot: {
    file: '.github/hooks/agentguard.json',
    start: (prompt: string) => ['userPromptSubmitted', { sessionId: 's', prompt }],
    shell: (command: string) => ['preToolUse', { sessionId: 's', toolName: 'bash', toolArgs: { command } }],
    end: () => ['agentStop', { sessionId: 's', stopReason: 'end_turn' }],
  },
  copilotAsClaude: { file: CLAUDE_FILE, ...named({ session_id: 's', timestamp: 'now' }, CLAUDE_EVENTS, 'Bash') },
  cursorAsClaude: { file: CLAUDE_FILE, ...named(CURSOR_FIELDS, CLAUDE_EVENTS, 'Shell') },
};

export function wiredCommand(settings: string, event: string) {
  const entry = JSON.parse(settings).hooks[event].at(-1);
  return entry.hooks?.[0].command ?? entry.bash ?? entry.command;
}

/** Runs the exact command that `init` wired. Each call gives the JSON documents that it printed. */
export function wiredClient(repo: TestRepo, name: keyof typeof CALLERS, options = {}) {
  const caller = CALLERS[name];
  const raw = (event: string, input: string) => {
    const result = repo.run('sh', ['-c', wiredCommand(repo.read(caller.file), event)], { input, ...options });
    if (result.status !== 0) throw new Error(`exit ${result.status}: ${result.output}`);
    return result.stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
  };
  const call = ([event, payload], fields = {}) => raw(event, JSON.stringify({ cwd: repo.dir, ...payload, ...fields }));
  return {
    raw,
    call,
    start: (prompt = 'Go.', fields = {}) => call(caller.start(prompt), fields),
    shell: (command: string, fields = {}) => call(caller.shell(command), fields),
    end: (fields = {}) => call(caller.end(), fields),
  };
}

/** Runs `body` in a process of its own, with the wired module at `path` as `wired`, and gives what it returns. */
export function withLoader(repo: TestRepo, path: string, body: string) {
  // Beside the original, under a name that Node takes for a module.
  const copy = repo.path(`${path}.mjs`);
  fs.copyFileSync(repo.path(path), copy);
  const script = `import * as fs from 'node:fs';
const wired = await import(${JSON.stringify(pathToFileURL(copy).href)});
console.log(JSON.stringify(await (async () => { ${body} })()));`;
  const result = repo.run(process.execPath, ['--input-type=module', '-e', script]);
  fs.rmSync(copy);
  if (result.status !== 0) throw new Error(result.output);
  return result.json();
}
