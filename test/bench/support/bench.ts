// What a file in cases/ gets: `export default function (bench: Bench) { … }`.
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fillRepository, syntheticFiles } from './synthetic.ts';
import { Workspace } from './workspace.ts';

export interface BenchOptions {
  /** Rounds for measurements that take under a second. */
  repeats: number;
  /** Rounds for those that run a real repository's checks. */
  slowRepeats: number;
  commits: number;
  /** Installed checkouts of real repositories. They are copied, never changed. */
  checkouts: string[];
  /** A folder whose node_modules holds the peers. */
  peersFolder?: string;
  peers: string[];
  verbose: boolean;
}

export interface Figure {
  name: string;
  value: number;
  /** `x`, `ms`, `MB`, `%`… */
  unit: string;
  atMost?: number;
  atLeast?: number;
  /** The measurements behind the value. */
  detail?: string;
}

/** Only `run` is timed. */
export type Contender = (() => unknown) | { before: (round: number) => unknown; run: () => unknown };

export class Bench {
  readonly options: BenchOptions;
  readonly figures: Figure[] = [];
  readonly #folders: string[] = [];

  constructor(options: BenchOptions) {
    this.options = options;
  }

  /** An empty folder, not yet a repository. It is removed when the case ends. */
  workspace() {
    const base = realpathSync(mkdtempSync(join(tmpdir(), 'agentguard-bench-')));
    this.#folders.push(base);
    return new Workspace(base);
  }

  /** A repository with `files` on `main` and on its origin, switched to the branch `work`. */
  repository(files: Record<string, string | object>) {
    const workspace = this.workspace();
    fillRepository(workspace, files);
    return workspace;
  }

  /** The same with `size` generated files and a workflow of two quick checks; `extra` adds or replaces files. */
  synthetic(size: number, extra: Record<string, string | object> = {}) {
    return this.repository({ ...syntheticFiles(size), ...extra });
  }

  /** Median milliseconds of each contender. They take turns, so a slow moment of the machine hits all alike. */
  async compare<Name extends string>(
    contenders: Record<Name, Contender>,
    { repeats = this.options.repeats, warmUps = 1 } = {},
  ) {
    const entries = Object.entries<Contender>(contenders).map(([name, contender]) => ({
      name,
      samples: [] as number[],
      ...(typeof contender === 'function' ? { run: contender, before: undefined } : contender),
    }));
    for (let round = 0; round < warmUps + repeats; round++) {
      for (const { before, run, samples } of round % 2 ? entries.toReversed() : entries) {
        await before?.(round);
        const elapsed = await time(run);
        if (round >= warmUps) samples.push(elapsed);
      }
    }
    return Object.fromEntries(entries.map(({ name, samples }) => [name, median(samples)])) as Record<Name, number>;
  }

  /** Reports how many bare Node starts `contender` costs. */
  async againstBareNode(name: string, workspace: Workspace, contender: Contender, atMost?: number) {
    const times = await this.compare({ agentguard: contender, 'node -e 0': () => workspace.bareNode() });
    const value = times.agentguard / times['node -e 0'];
    this.report({ name, value, unit: 'x node', atMost, detail: describeTimes(times) });
  }

  report(figure: Figure) {
    this.figures.push(figure);
    const { name, value, unit, atMost, atLeast, detail = '' } = figure;
    const target = [atLeast !== undefined && `>= ${atLeast}`, atMost !== undefined && `<= ${atMost}`].filter(Boolean);
    const verdict = target.length === 0 ? '' : meetsTarget(figure) ? 'ok' : 'MISS';
    const amount = `${value.toFixed(value < 100 && !Number.isInteger(value) ? 2 : 0)} ${unit}`;
    console.log(`  ${verdict.padEnd(5)}${name.padEnd(58)} ${amount.padEnd(15)}${target.join(' ').padEnd(8)} ${detail}`);
  }

  skip(name: string, reason: string) {
    console.log(`  skip ${name.padEnd(58)} ${reason}`);
  }

  cleanUp() {
    for (const folder of this.#folders.splice(0)) rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}

export function meetsTarget({ value, atMost = Infinity, atLeast = -Infinity }: Figure) {
  return value <= atMost && value >= atLeast;
}

export async function time(run: () => unknown) {
  const start = performance.now();
  await run();
  return performance.now() - start;
}

function median(samples: number[]) {
  const sorted = samples.toSorted((a, b) => a - b);
  return (sorted[Math.floor((sorted.length - 1) / 2)] + sorted[Math.floor(sorted.length / 2)]) / 2;
}

/** `agentguard 81 ms, turbo 3.52 s` */
export function describeTimes(times: Record<string, number>) {
  return Object.entries(times)
    .map(([name, ms]) => `${name} ${ms < 1000 ? `${ms.toFixed(0)} ms` : `${(ms / 1000).toFixed(2)} s`}`)
    .join(', ');
}
