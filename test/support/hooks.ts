// Repositories with agentguard's Git hooks installed, and checks that say when they ran.
import * as fs from 'node:fs';
import { join } from 'node:path';
import { createRepo, PROJECT, type TestRepo, workflow } from './rig.ts';

export const LEFTHOOK = join(PROJECT, `node_modules/lefthook-${process.platform}-${process.arch}/bin/lefthook`);

/** Runs `init`, commits the wiring, pushes `main`, and switches to the branch `work`. */
export function wire(repo: TestRepo, ...flags: string[]) {
  const init = repo.cli(['init', ...flags]);
  if (init.status !== 0) throw new Error(init.output);
  repo.env.LEFTHOOK = '0';
  repo.commit('wiring');
  repo.addOrigin();
  delete repo.env.LEFTHOOK;
  repo.git('switch', '-q', '-c', 'work');
  return repo;
}

export function wiredRepo(files: Record<string, string | object> = {}, tools: string[] = []) {
  const repo = createRepo({ 'a.txt': 'a\n', ...files });
  if (tools.length > 0) repo.installTools(...tools);
  return wire(repo);
}

/** `typecheck` and `test` each note in their log that they ran, and fail on a file in src/ that holds their word. */
export const NOTING_CHECKS = {
  '.github/workflows/ci.yml': workflow('npm run typecheck', 'npm test'),
  'package.json': { scripts: { typecheck: 'node check.cjs typecheck', test: 'node check.cjs test' } },
  'src/main.cjs': 'exports.main = 1;\n',
  'check.cjs': `const fs = require('node:fs');
const name = process.argv[2];
fs.appendFileSync(process.env.TMPDIR + '/log', name);
console.log('ran ' + name);
require('./src/main.cjs');
for (const file of fs.readdirSync('src')) {
  if (fs.readFileSync('src/' + file, 'utf8').includes('fail ' + name)) throw new Error(file + ' fails ' + name);
}
`,
};

/** The checks that ran since the last call. A log holds only its step's last run, so ask after each command. */
export function takeRuns(repo: TestRepo) {
  return ['test', 'typecheck'].flatMap((name) => {
    const log = `.agentguard/logs/${name}.log`;
    if (!repo.exists(log)) return [];
    const runs = repo.read(log).match(/(?<=^ran )\w+$/gm) ?? [];
    repo.remove(log);
    return runs;
  });
}

export function tryCommit(repo: TestRepo, ...args: string[]) {
  return repo.run('git', ['commit', '-q', '-m', 'change', ...args]);
}

/** Commits everything without any hook. */
export function commitUnchecked(repo: TestRepo) {
  repo.git('add', '-A');
  repo.git('commit', '-q', '--no-verify', '--allow-empty', '-m', 'unchecked');
}

/** A PATH with nothing but Git and sh, as a GUI client has no node. */
export function barePath(repo: TestRepo) {
  const folder = join(repo.base, 'bare-bin');
  fs.mkdirSync(folder, { recursive: true });
  for (const name of ['git', 'sh']) {
    fs.rmSync(join(folder, name), { force: true });
    fs.symlinkSync(repo.run('sh', ['-c', `command -v ${name}`]).stdout.trim(), join(folder, name));
  }
  return folder;
}

/** Every file and link under `folder`, with its content. */
export function snapshot(folder: string, leftOut = /^(\.git|\.agentguard|node_modules)(\/|$)/) {
  const entries: Record<string, string> = {};
  const walk = (prefix: string) => {
    for (const entry of fs.readdirSync(join(folder, prefix), { withFileTypes: true })) {
      const path = prefix + entry.name;
      if (leftOut.test(path)) continue;
      if (entry.isSymbolicLink()) entries[path] = `-> ${fs.readlinkSync(join(folder, path))}`;
      else entries[path] = entry.isFile() ? fs.readFileSync(join(folder, path), 'utf8') : '(folder)';
      if (entry.isDirectory()) walk(`${path}/`);
    }
  };
  walk('');
  return entries;
}
