// Runs the files in cases/ and prints each figure against its target. See docs/performance.md.
import { readdirSync } from 'node:fs';
import { availableParallelism, cpus, loadavg } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { Argument, Command, InvalidArgumentError } from 'commander';
import { Bench, meetsTarget } from './support/bench.ts';

const available = readdirSync(join(import.meta.dirname, 'cases'))
  .filter((file) => file.endsWith('.ts'))
  .map((file) => basename(file, '.ts'));

function amount(text: string) {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Give a whole number above 0.');
  return Number(text);
}

const command = new Command('npm run bench --')
  .addArgument(new Argument('[cases...]', 'the cases to run; all by default').choices(available))
  .option('--repeats <n>', 'rounds for quick measurements', amount, 11)
  .option('--slow-repeats <n>', "rounds for those that run a real repository's checks", amount, 1)
  .option('--commits <n>', 'commits to replay', amount, 20)
  .option('--checkout <path...>', 'installed checkouts of real repositories', [])
  .option('--peers-folder <path>', 'a folder where turbo, wireit and vite-plus are installed')
  .option('--peers <names>', 'the peers to compare with', 'turbo,wireit,vite-task')
  .option('--verbose', 'print each replayed commit', false)
  .parse();
const flags = command.opts();
const bench = new Bench({
  repeats: flags.repeats,
  slowRepeats: flags.slowRepeats,
  commits: flags.commits,
  checkouts: flags.checkout.map((path: string) => resolve(path)),
  peersFolder: flags.peersFolder && resolve(flags.peersFolder),
  peers: flags.peers.split(','),
  verbose: flags.verbose,
});

console.log(
  `Node ${process.version}, ${availableParallelism()} x ${cpus()[0]?.model}, load ${loadavg()[0].toFixed(1)}`,
);
for (const name of command.args.length > 0 ? command.args : available) {
  const started = Date.now();
  console.log(`\n${name}`);
  try {
    await (await import(`./cases/${name}.ts`)).default(bench);
  } catch (error) {
    console.log(`  FAIL ${error instanceof Error ? error.stack : error}`);
    process.exitCode = 2;
  } finally {
    bench.cleanUp();
  }
  console.log(`  (${Math.round((Date.now() - started) / 1000)} s)`);
}

const missed = bench.figures.filter((figure) => !meetsTarget(figure));
console.log(`\n${bench.figures.length} figures, ${missed.length} short of their target`);
if (missed.length > 0) process.exitCode ??= 1;
