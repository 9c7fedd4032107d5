// The first process of the namespace: starts the model, runs the client, and writes down what the model was sent.
import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { LAUNCHERS } from './launch.mjs';
import { startModel } from './scripted-model.mjs';

const job = JSON.parse(readFileSync(process.argv[2], 'utf8'));
execFileSync('ip', ['link', 'set', 'lo', 'up']);
const { url, requests } = await startModel(job.script);

/** For a client that never exits by itself: the script is played, and the last stop has been answered. */
function isOver(events) {
  const folder = '.agentguard/conversations';
  const files = (existsSync(folder) ? readdirSync(folder) : []).map((name) => `${folder}/${name}/turn`);
  const isClosed = files.some((file) => existsSync(file) && JSON.parse(readFileSync(file, 'utf8')).data.open === false);
  return isClosed && (!job.endsOnNote || events.includes('tui.toast.show'));
}

function finish(status) {
  writeFileSync(job.resultFile, JSON.stringify({ status, requests }));
  process.stdout.write('', () => process.exit(0));
}

setTimeout(() => finish('timed out'), job.limitMs);
finish(await LAUNCHERS[job.client]({ ...job, url, isOver }));
