// What the room costs, with the sandbox and without: on a warm run, on its first use, and on the disk.
import * as fs from 'node:fs';
import { basename, join } from 'node:path';
import { readRecord } from '../../../src/record/store.ts';
import { attempt } from '../../../src/system/attempt.ts';
import { removeAll } from '../../../src/system/files.ts';
import { openRepo } from '../../../src/system/repo.ts';
import { type Bench, describeTimes } from '../support/bench.ts';
import { copyCheckout } from '../support/checkout.ts';
import { directRun, projectOf } from '../support/direct.ts';
import type { Workspace } from '../support/workspace.ts';

const MODES = [
  { name: 'sandbox', env: {}, firstUseMs: 1000 },
  { name: 'no sandbox', env: { AGENTGUARD_SANDBOX: 'off' }, firstUseMs: 15_000 },
];
type Mode = (typeof MODES)[number];

const MB = 2 ** 20;
/** For a room's index, manifests and HOME. */
const ROOM_OVERHEAD = 5 * MB;

function workflowOf(...commands: string[]) {
  const job = (run: string, index: number) =>
    `  job${index}:\n    runs-on: ubuntu-latest\n    steps:\n      - run: ${run}\n`;
  return `on: pull_request\njobs:\n${commands.map(job).join('')}`;
}

const cacheOf = (workspace: Workspace, mode: Mode) => join(workspace.base, `cache-${MODES.indexOf(mode)}`);

function verify(workspace: Workspace, mode: Mode) {
  const env = { ...mode.env, XDG_CACHE_HOME: cacheOf(workspace, mode) };
  return JSON.parse(workspace.cli(['verify', '--force', '--json'], { env }).stdout);
}

const trivialRepository = (bench: Bench) =>
  bench.repository({
    '.github/workflows/ci.yml': workflowOf('npm test'),
    'package.json': { name: 'trivial', private: true, scripts: { test: 'node test.js' } },
    'test.js': "require('node:assert').ok(true);\n",
  });

async function warmRun(bench: Bench, name: string, modes: Mode[], makeCopy: () => Workspace, repeats: number) {
  const workspace = makeCopy();
  // Only the sandbox would try them, and the contenders must do the same work.
  const tried = (await projectOf(workspace)).registry.steps.filter(({ triable }) => triable);
  const skips = tried.map(({ id }) => `  ${id}:\n    skip: not compared\n`).join('');
  if (skips) workspace.write({ '.agents/agentguard.yml': `steps:\n${skips}` });
  const [{ steps }] = modes.map((mode) => verify(workspace, mode));
  const direct = await directRun(workspace, makeCopy, Object.fromEntries(steps.map(({ id, ms }) => [id, ms])));

  let lastStart = 0;
  const contender = (mode: Mode) => ({ before: () => (lastStart = Date.now()), run: () => verify(workspace, mode) });
  const contenders = Object.fromEntries(modes.map((mode) => [mode.name, contender(mode)]));
  // With a single round, the runs that made the rooms are all the warming up there is.
  const times = await bench.compare({ direct, ...contenders }, { repeats, warmUps: repeats > 1 ? 1 : 0 });
  const tasks = Object.values(readRecord(openRepo(workspace.dir)).passes).filter(({ at }) => at >= lastStart).length;
  for (const mode of modes) {
    bench.report({
      name: `${name}: added to a warm run, ${mode.name}`,
      value: times[mode.name] - times.direct,
      unit: 'ms',
      atMost: Math.round(times.direct * 0.05 + 150),
      detail: `${describeTimes({ verify: times[mode.name], direct: times.direct })}; ${tasks} tasks against ${direct.tasks}`,
    });
    removeAll(cacheOf(workspace, mode));
  }
}

/** Hard links count once. Folders and symbolic links, which no two rooms can share, are also given apart. */
function diskUse(paths: string[]) {
  const [seen, used] = [new Set<number>(), { all: 0, folders: 0 }];
  const visit = (path: string) => {
    const stats = fs.lstatSync(path, { throwIfNoEntry: false });
    if (!stats || seen.has(stats.ino)) return;
    seen.add(stats.ino);
    used.all += stats.blocks * 512;
    if (!stats.isFile()) used.folders += stats.blocks * 512;
    // The kernel closes an overlay's work folder.
    if (stats.isDirectory()) for (const name of attempt(() => fs.readdirSync(path)) ?? []) visit(join(path, name));
  };
  for (const path of paths) visit(path);
  return used;
}

function reportDisk(bench: Bench, name: string, workspace: Workspace, mode: Mode) {
  const listed = (...flags: string[]) =>
    workspace
      .git('ls-files', '-z', ...flags)
      .split('\0')
      .filter(Boolean);
  const installed = listed('-oi', '--exclude-standard', '--directory').filter((path) => path.endsWith('node_modules/'));
  const packages = diskUse(installed.map((path) => workspace.path(path)));
  const sources = diskUse(listed().map((path) => workspace.path(path)));
  const home = join(cacheOf(workspace, mode), 'agentguard/rooms');
  const names = fs.readdirSync(home).flatMap((area) => fs.readdirSync(join(home, area)));
  const rooms = names.filter((entry) => entry.endsWith('-state')).length;
  const allowance = rooms * (packages.folders + sources.all + ROOM_OVERHEAD);
  bench.report({
    name: `${name}: disk for ${rooms} rooms, ${mode.name}`,
    value: diskUse([home]).all / MB,
    unit: 'MB',
    atMost: Math.round((packages.all + allowance) / MB),
    detail: `packages ${Math.round(packages.all / MB)} MB, allowed for folders and sources ${Math.round(allowance / MB)} MB`,
  });
}

async function firstUse(bench: Bench, checkout: string, modes: Mode[]) {
  const workspace = copyCheckout(bench, checkout);
  // A stand-in for a known linter: without the sandbox, unknown programs take turns in one room.
  const bin = join(workspace.base, 'bin');
  fs.mkdirSync(bin);
  fs.writeFileSync(join(bin, 'xo'), '#!/usr/bin/env node\n', { mode: 0o755 });
  workspace.env.PATH = `${bin}:${workspace.env.PATH}`;
  fs.rmSync(workspace.path('.github/workflows'), { recursive: true, force: true });
  workspace.write({ '.github/workflows/ci.yml': workflowOf('xo a.js', 'xo b.js') });
  workspace.commit('two trivial jobs');

  const contenders = modes.flatMap((mode) => {
    const run = () => verify(workspace, mode);
    const forget = () => {
      for (const path of [cacheOf(workspace, mode), workspace.path('.agentguard')]) removeAll(path);
      // Reading the tree and the workflows for the first time is no cost of the room.
      workspace.cli(['plan']);
    };
    return [
      [`first, ${mode.name}`, { before: forget, run }],
      [`warm, ${mode.name}`, { before: run, run }],
    ];
  });
  const times = await bench.compare(Object.fromEntries(contenders), { repeats: bench.options.slowRepeats, warmUps: 0 });
  for (const mode of modes) {
    const [first, warm] = [times[`first, ${mode.name}`], times[`warm, ${mode.name}`]];
    bench.report({
      name: `${basename(checkout)}: added by first use, ${mode.name}`,
      value: first - warm,
      unit: 'ms',
      atMost: mode.firstUseMs,
      detail: describeTimes({ first, warm }),
    });
    reportDisk(bench, basename(checkout), workspace, mode);
    removeAll(cacheOf(workspace, mode));
  }
}

export default async function (bench: Bench) {
  const { checkouts, repeats, slowRepeats } = bench.options;
  const probe = trivialRepository(bench);
  const modes = verify(probe, MODES[0]).sandboxed ? MODES : MODES.slice(1);
  removeAll(cacheOf(probe, MODES[0]));
  if (modes !== MODES) bench.skip('with the sandbox', 'this system allows none');
  await warmRun(bench, 'one trivial step', modes, () => trivialRepository(bench), repeats);
  if (checkouts.length === 0) bench.skip('real checks, first use and disk', 'needs --checkout');
  for (const checkout of checkouts) {
    await firstUse(bench, checkout, modes);
    bench.cleanUp();
    await warmRun(bench, basename(checkout), modes, () => copyCheckout(bench, checkout), slowRepeats);
    bench.cleanUp();
  }
}
