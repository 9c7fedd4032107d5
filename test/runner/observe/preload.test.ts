import { expect, test } from 'vitest';
import { repoWithScripts } from '../../support/reuse.ts';

const PROBE = `const fs = require('fs'), cp = require('child_process'), util = require('util'), threads = require('worker_threads');
const ours = (env) => [env.NODE_OPTIONS, env.AGENTGUARD_TRACE];
const thrown = (action) => { try { action(); } catch (error) { return [error.code, error.message]; } };
const warnings = [];
process.on('warning', (warning) => warnings.push(warning.message));
const stack = new Error().stack;
// Each checkout has times of its own.
fs.utimesSync('dated.txt', 1e9, 1e9);
const stats = fs.statSync('dated.txt');
class Own extends threads.Worker {}
const worker = new Own('require("worker_threads").parentPort.postMessage([process.env, process.execArgv])', { eval: true, env: { A: '1' } });
worker.on('message', async (inWorker) => console.log(JSON.stringify({
  env: ours(process.env),
  execArgv: process.execArgv,
  cache: Object.keys(require.cache).length,
  bareNode: cp.execFileSync(process.execPath, ['-p', 'JSON.stringify(process.env)'], { env: {} }).toString(),
  bareProgram: cp.execFileSync('/usr/bin/env', { env: { A: '1' } }).toString(),
  shell: cp.execSync('echo "$NODE_OPTIONS"').toString(),
  locked: cp.spawnSync(process.execPath, [parseInt(process.versions.node) > 20 ? '--permission' : '--experimental-permission', '-e', '0']).status,
  absent: cp.spawnSync('no-such-program').error.code,
  inWorker,
  stack,
  isOwn: worker instanceof Own,
  stats: [Object.keys(stats), { ...stats }.size, structuredClone(stats).size, stats.mtime, stats instanceof fs.Stats],
  functions: [fs.stat.name, fs.stat.length, typeof fs.realpathSync.native, (await util.promisify(fs.stat)('probe.js')).size],
  errors: [thrown(() => fs.readFileSync('absent')), thrown(() => fs.statSync(1)), thrown(() => fs.stat('probe.js')), thrown(() => cp.spawn(1))],
  warnings,
})));
`;

test.each([undefined, '--pending-deprecation'])(
  'a step cannot tell that it is observed, with NODE_OPTIONS=%s',
  (options) => {
    const repo = repoWithScripts({ test: 'node probe.js' }, { 'probe.js': PROBE, 'dated.txt': 'text' });
    const env = options ? { NODE_OPTIONS: options } : {};
    repo.write({ '.agents/agentguard.yml': 'env: { pass: [NODE_OPTIONS] }\n' });
    const alone = JSON.parse(repo.run(process.execPath, ['probe.js'], { env }).stdout);
    const [step] = repo.cli(['verify', '--json'], { env }).json().steps;
    expect(JSON.parse(repo.read(step.log))).toEqual(alone);
  },
);
