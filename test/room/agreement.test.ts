// Whatever the workflow and the tree, `verify` and pre-push must say what clean clones say, and change nothing.
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { expectExit, expectNoHarm, MODES, type Mode, type RoomRepo, roomRepo } from '../support/room.ts';

const MAYBE = `const maybe = (path) => (fs.existsSync(path) ? read(path) : '');\n`;
const NODE_SCRIPTS = {
  // It never empties dist/.
  build: `fs.cpSync('src', 'dist', { recursive: true });`,
  lint: `for (const name of fs.readdirSync('src')) assert(!read('src/' + name).includes('bad'));`,
  'test:dist': `assert(!read('dist/a.txt').includes('bad')); assert(!maybe('dist/c.txt').includes('bad'));`,
  'test:env': `assert.equal(read('.env'), 'good');`,
  'test:local': `assert(!maybe('local/a.txt').includes('bad'));`,
  'test:report': `fs.writeFileSync('junit.xml', maybe('src/b.txt'));`,
  'test:lines': `assert.equal(read('notes.txt').split('\\n').length, 2);`,
  'test:mode': `assert.equal(process.env.MODE, 'strict');`,
  'test:home': `assert.equal(read(process.env.HOME + '/.toolrc'), 'good');`,
};
const SHELL_SCRIPTS = { 'build:shell': 'mkdir -p dist && cp -R src/. dist' };

const APPEND = 'echo line >> notes.txt';
/** None of these can fail, so that a verdict always comes from a check. */
const PREPARATIONS = [
  'npm run build',
  'npm run build:shell',
  'rm -rf dist',
  'rm -rf local',
  'rm -f src/b.txt',
  'cp src/a.txt src/c.txt',
  'sed -i.bak s/bad/good/ src/a.txt && rm src/a.txt.bak',
  'sed -i.bak s/fine/bad/ src/a.txt && rm src/a.txt.bak',
  APPEND,
  'echo MODE=loose >> "$GITHUB_ENV"',
];
/** Each check, after the steps that it needs in order to pass. */
const CHECKS = [
  ['npm run lint'],
  ['npm run test:local'],
  ['npm run test:report'],
  ['npm run build', 'npm run test:dist'],
  ['npm run build:shell', 'npm run test:dist'],
  ['cp src/a.txt .env', 'npm run test:env'],
  [APPEND, 'npm run test:lines'],
  ['echo MODE=strict >> "$GITHUB_ENV"', 'npm run test:mode'],
  ['cp src/a.txt "$HOME/.toolrc"', 'npm run test:home'],
  ['grep -q good src/b.txt'],
  ['test ! -e src/c.txt'],
  ['npm run build', 'test -f dist/b.txt'],
  ['npm run test:report', 'grep -q good junit.xml'],
];

const mostly = (weight: number) =>
  fc.oneof({ weight, arbitrary: fc.constant(true) }, { weight: 1, arbitrary: fc.constant(false) });

const block = fc
  .tuple(fc.array(fc.constantFrom(...PREPARATIONS), { maxLength: 1 }), fc.constantFrom(...CHECKS), mostly(12))
  .map(([noise, steps, isPrepared]) => [...noise, ...(isPrepared ? steps : steps.slice(-1))]);

const job = fc.record({
  commands: fc.array(block, { minLength: 1, maxLength: 2 }).map((blocks) => blocks.flat()),
  /** What it has to do with the job before it. */
  link: fc.constantFrom('none', 'needs', 'artifact'),
});

/** A path and its new content, or `null` to delete it. */
const edit = fc.oneof(
  fc.tuple(fc.constant('src/a.txt'), fc.constantFrom('good', 'fine', 'bad')),
  fc.tuple(fc.constantFrom('src/b.txt', 'src/c.txt', 'README.md'), fc.constantFrom('good', 'bad', null)),
  fc.tuple(
    fc.constantFrom('.env', 'local/a.txt', 'src/ignored.txt', 'dist/a.txt', 'dist/b.txt', 'dist/c.txt'),
    fc.constantFrom('good', 'bad', null),
  ),
);

const round = fc.record({
  /** Back to the first commit's files, so that old passes can be reused. */
  resets: fc.boolean(),
  committed: fc.array(edit, { maxLength: 2 }),
  uncommitted: fc.array(edit, { maxLength: 2 }),
  pushesFirst: fc.boolean(),
});

const story = fc.record({
  jobs: fc.array(job, { minLength: 1, maxLength: 3 }),
  rounds: fc.array(round, { minLength: 3, maxLength: 3 }),
});

type ValueOf<Arbitrary> = Arbitrary extends fc.Arbitrary<infer Value> ? Value : never;
type Step = string | { uses: string; with: { name: string; path: string } };
type Jobs = Record<string, { needs?: string[]; steps: Step[] }>;

const UPLOAD = 'actions/upload-artifact@v4';

function jobsOf(generated: ValueOf<typeof job>[]): Jobs {
  const transfer = (uses: string, maker: number) => ({ uses, with: { name: `dist-${maker}`, path: 'dist' } });
  const entries = generated.map(({ commands, link }, index) => {
    const steps: Step[] = [...commands];
    if (index > 0 && link === 'artifact') {
      steps.unshift(transfer('actions/download-artifact@v4', index - 1), 'npm run test:dist');
    }
    if (generated[index + 1]?.link === 'artifact') steps.push('npm run build', transfer(UPLOAD, index));
    return [`job${index}`, index > 0 && link !== 'none' ? { needs: [`job${index - 1}`], steps } : { steps }];
  });
  return Object.fromEntries(entries);
}

function repoFor(mode: Mode, jobs: Jobs) {
  return roomRepo(mode, {
    jobs,
    checks: Object.fromEntries(Object.entries(NODE_SCRIPTS).map(([name, code]) => [name, MAYBE + code])),
    manifest: { scripts: SHELL_SCRIPTS },
    ignore: ['dist', 'local', '.env', 'ignored.txt'],
    files: { 'src/b.txt': 'good\n', 'notes.txt': 'line\n', 'README.md': 'good\n' },
  });
}

function play(repo: RoomRepo, { resets, committed, uncommitted }: ValueOf<typeof round>) {
  const apply = (edits: ValueOf<typeof edit>[]) => {
    for (const [path, content] of edits) {
      if (content === null) rmSync(repo.path(path), { force: true });
      else repo.write({ [path]: `${content}\n` });
    }
  };
  if (resets) {
    repo.git('add', '-A');
    repo.git('read-tree', '-u', '--reset', 'main');
  }
  apply(committed);
  repo.commit();
  apply(uncommitted);
}

/** A commit of the working tree, made in a copy so that the repository stays as it is. */
function committedCopy(repo: RoomRepo) {
  const copy = mkdtempSync(join(repo.base, 'copy-'));
  cpSync(repo.dir, copy, { recursive: true, filter: (path) => !path.endsWith('.agentguard') });
  repo.git('-C', copy, 'add', '-A');
  repo.git('-C', copy, 'commit', '-q', '--allow-empty', '-m', 'working tree');
  return copy;
}

/** The exit code that CI's verdict calls for: each job gets a clean clone of `source` and an empty HOME. */
function oracle(repo: RoomRepo, source: string, jobs: Jobs) {
  const { scripts } = JSON.parse(repo.read('package.json'));
  const run = mkdtempSync(join(repo.base, 'ci-'));
  for (const [id, { steps }] of Object.entries(jobs)) {
    const [cwd, HOME, GITHUB_ENV] = ['clone', 'home', 'env'].map((name) => join(run, id, name));
    mkdirSync(HOME, { recursive: true });
    writeFileSync(GITHUB_ENV, '');
    repo.git('clone', '-q', source, cwd);
    for (const step of steps) {
      if (typeof step !== 'string') {
        const [stored, own] = [join(run, step.with.name), join(cwd, step.with.path)];
        if (step.uses === UPLOAD) cpSync(own, stored, { recursive: true });
        else cpSync(stored, own, { recursive: true });
        continue;
      }
      const lines = readFileSync(GITHUB_ENV, 'utf8').split('\n').filter(Boolean);
      const env = { ...Object.fromEntries(lines.map((line) => line.split('='))), CI: 'true', HOME, GITHUB_ENV };
      // Starting npm would take most of the test's time.
      const command = step.replace(/^npm run (\S+)$/, (_, name) => scripts[name]);
      if (repo.run('bash', ['-ec', command], { cwd, env }).status !== 0) return 1;
    }
  }
  return 0;
}

describe.each(MODES)('$name', (mode) => {
  test('verify and pre-push agree with clean clones, and change nothing', { timeout: 3_600_000 }, () => {
    const property = fc.property(story, ({ jobs: generated, rounds }) => {
      const jobs = jobsOf(generated);
      const repo = repoFor(mode, jobs);
      const verify = () => {
        const result = expectNoHarm(repo, () => repo.verify('--json'));
        expectExit(result, oracle(repo, committedCopy(repo), jobs));
        if (result.status === 0) expect(result.json().notChecked).toEqual([]);
      };
      const push = () => expectExit(expectNoHarm(repo, repo.prePush), oracle(repo, repo.dir, jobs));
      for (const each of rounds) {
        play(repo, each);
        for (const judge of each.pushesFirst ? [push, verify] : [verify, push]) judge();
      }
    });
    fc.assert(property, {
      // Each mode gets stories of its own.
      seed: Number(process.env.SEED ?? 1) + MODES.indexOf(mode),
      numRuns: Number(process.env.RUNS ?? 3),
      unbiased: true,
      endOnFailure: true,
    });
  });
});

test('the stories pass and fail about equally often', () => {
  const verdicts = fc.sample(story, { seed: 1, numRuns: 12, unbiased: true }).map(({ jobs: generated, rounds }) => {
    const jobs = jobsOf(generated);
    const repo = repoFor(MODES[0], jobs);
    play(repo, rounds[0]);
    return oracle(repo, committedCopy(repo), jobs);
  });
  for (const verdict of [0, 1]) expect(verdicts.filter((each) => each === verdict).length).toBeGreaterThan(3);
});
