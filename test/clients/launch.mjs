// How each real client is pointed at the scripted model and run headless. Runs inside the network namespace.
import { spawn } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

const PROMPT = 'Do the task.';
const KEY = 'made-up';
const { HOME, TMPDIR } = process.env;

function writeHome(path, content) {
  mkdirSync(dirname(join(HOME, path)), { recursive: true });
  writeFileSync(join(HOME, path), typeof content === 'string' ? content : JSON.stringify(content));
}

function start(program, args, env) {
  const child = spawn(program, args, { env: { ...process.env, ...env }, stdio: ['ignore', 'pipe', 'pipe'] });
  // Passed on as it comes, so that a client that hangs has still said why.
  for (const stream of [child.stdout, child.stderr]) stream.pipe(process.stdout, { end: false });
  return child;
}

function run(program, args, env) {
  return new Promise((ended, failed) => start(program, args, env).on('error', failed).on('exit', ended));
}

function claude({ program, url }) {
  const args = ['-p', PROMPT, '--output-format', 'stream-json', '--verbose', '--permission-mode', 'manual'];
  return run(program, [...args, '--allowedTools', 'Bash,Write,Edit'], {
    ANTHROPIC_BASE_URL: url,
    ANTHROPIC_API_KEY: KEY,
    CLAUDE_CODE_TMPDIR: TMPDIR,
    CLAUDE_CODE_ENABLE_TODO_TOOLS: '1',
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    DISABLE_TELEMETRY: '1',
    DISABLE_AUTOUPDATER: '1',
  });
}

function codex({ program, url }) {
  const settings = [
    'model = "gpt-5.5"',
    'model_provider = "mock"',
    'check_for_update_on_startup = false',
    'analytics.enabled = false',
    'feedback.enabled = false',
    'features = { plugins = false, apps = false }',
    'tools.update_plan.enabled = true',
    `model_providers.mock = { name = "mock", base_url = "${url}/v1", wire_api = "responses", env_key = "MOCK_KEY" }`,
    `projects.${JSON.stringify(process.cwd())}.trust_level = "trusted"`,
  ];
  writeHome('.codex/config.toml', settings.join('\n'));
  // The flag is Codex's documented way to run one's own hooks in automation.
  return run(program, ['exec', '-s', 'workspace-write', '--dangerously-bypass-hook-trust', PROMPT], { MOCK_KEY: KEY });
}

function gemini({ program, url }) {
  writeHome('.gemini/settings.json', {
    security: { auth: { selectedType: 'gemini-api-key' } },
    telemetry: { enabled: false },
    privacy: { usageStatisticsEnabled: false },
    general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
  });
  const tools = 'run_shell_command,write_file,replace,write_todos';
  return run(program, ['-m', 'gemini-2.5-pro', '--allowed-tools', tools, '-p', PROMPT], {
    GEMINI_API_KEY: KEY,
    GOOGLE_GEMINI_BASE_URL: url,
    GEMINI_CLI_TRUST_WORKSPACE: 'true',
  });
}

function copilot({ program, url }) {
  writeHome('.copilot/config.json', { trustedFolders: [process.cwd()] });
  return run(program, ['-p', PROMPT, '--allow-tool', 'shell', '--allow-tool', 'write'], {
    COPILOT_OFFLINE: 'true',
    COPILOT_AUTO_UPDATE: 'false',
    COPILOT_PROVIDER_BASE_URL: `${url}/v1`,
    COPILOT_PROVIDER_API_KEY: KEY,
    COPILOT_MODEL: 'mock-1',
  });
}

function pi({ program, url, packageFolder, piPackages = [] }) {
  const mock = { baseUrl: `${url}/v1`, api: 'openai-completions', apiKey: KEY, models: [{ id: 'mock-1' }] };
  writeHome('.pi/agent/models.json', { providers: { mock } });
  writeHome('.pi/agent/settings.json', { packages: piPackages });
  const todoTool = join(packageFolder, 'examples/extensions/todo.ts');
  return run(program, ['--provider', 'mock', '--model', 'mock-1', '--approve', '-e', todoTool, '-p', PROMPT], {
    PI_OFFLINE: '1',
    PI_TELEMETRY: '0',
    PI_SKIP_VERSION_CHECK: '1',
  });
}

/** A plain `opencode run` exits before a follow-up, so this drives a server. `isOver` says when nothing more can come. */
async function opencode({ program, url, isOver }) {
  const mock = {
    npm: '@ai-sdk/openai-compatible',
    options: { baseURL: `${url}/v1`, apiKey: KEY },
    models: { 'mock-1': {} },
  };
  writeHome('.config/opencode/opencode.json', {
    model: 'mock/mock-1',
    autoupdate: false,
    share: 'disabled',
    provider: { mock },
  });
  const env = {
    OPENCODE_DISABLE_AUTOUPDATE: '1',
    OPENCODE_DISABLE_MODELS_FETCH: '1',
    OPENCODE_DISABLE_LSP_DOWNLOAD: '1',
    OPENCODE_DISABLE_DEFAULT_PLUGINS: '1',
    npm_config_offline: 'true',
  };
  const address = 'http://127.0.0.1:8400';
  const server = start(program, ['serve', '--hostname', '127.0.0.1', '--port', '8400'], env);
  await new Promise((listening, failed) => {
    server.stdout.on('data', (chunk) => /listening/.test(chunk) && listening());
    server.on('exit', () => failed(new Error('the OpenCode server ended')));
  });
  const events = await fetch(`${address}/event?directory=${encodeURIComponent(process.cwd())}`);
  let stream = '';
  void (async () => {
    for await (const text of events.body.pipeThrough(new TextDecoderStream())) stream += text;
  })().catch(() => {});
  const status = await run(program, ['run', '--attach', address, '--dir', process.cwd(), PROMPT], env);
  while (status === 0 && !isOver(stream)) await new Promise((resume) => setTimeout(resume, 100));
  console.log(
    stream
      .split('\n')
      .filter((line) => line.includes('tui.toast.show'))
      .join('\n'),
  );
  return status;
}

export const LAUNCHERS = { claude, codex, gemini, copilot, opencode, pi };
