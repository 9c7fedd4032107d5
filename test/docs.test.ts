// Runs the examples in the README and docs/.
import * as fs from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import GithubSlugger from 'github-slugger';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { expect, test } from 'vitest';
import { parseConfig } from '../src/config/parse.ts';
import { CLI, createRepo, PROJECT, workflow } from './support/rig.ts';

const PAGES = ['README.md', ...fs.readdirSync(join(PROJECT, 'docs')).map((name) => `docs/${name}`)];
const textOf = (page: string) => fs.readFileSync(join(PROJECT, page), 'utf8');
const codeIn = (page: string, lang: string) =>
  fromMarkdown(textOf(page)).children.flatMap((node) => (node.type === 'code' && node.lang === lang ? node.value : []));

/** The project that the examples are about. */
function exampleRepo() {
  const repo = createRepo({
    '.github/workflows/ci.yml': workflow('npm install', 'npm run lint', 'npm test'),
    '.gitignore': 'node_modules\n',
    'package.json': { type: 'module', scripts: { lint: 'node scripts/lint.js', test: 'node sum.test.js' } },
    'scripts/lint.js':
      "import { readFileSync } from 'node:fs';\nprocess.exitCode = readFileSync('sum.js').includes('var ') ? 1 : 0;\n",
    'sum.js': 'export const sum = (a, b) => a + b;\n',
    'sum.test.js':
      "import { sum } from './sum.js';\nif (sum(1, 2) !== 3) {\n  console.log(`sum(1, 2) is ${sum(1, 2)}, not 3`);\n  process.exit(1);\n}\n",
    '../bin/agentguard': `#!/bin/sh\nexec node '${CLI}' "$@"\n`,
  });
  fs.mkdirSync(repo.path('node_modules'));
  fs.symlinkSync(PROJECT, repo.path('node_modules/agentguard'));
  repo.env.PATH = [join(repo.base, 'bin'), repo.env.PATH].join(delimiter);
  return repo;
}

/** Steps end in any order, and times and counts of variables differ. */
const comparable = (output: string) =>
  output
    .replace(/\d+\.\ds|\d+ environment variables?/g, 'N')
    .split('\n')
    .filter(Boolean);

const pagesWith = (examplesOf: (page: string) => string[]) =>
  PAGES.map((page) => [page, examplesOf(page)] as const).filter(([, examples]) => examples.length > 0);

test.each(pagesWith((page) => codeIn(page, 'console')))(
  'the terminal sessions in %s print what it shows',
  (_, sessions) => {
    const repo = exampleRepo();
    for (const example of sessions.join('\n').split(/^\$ /m).slice(1)) {
      const [command = '', ...shown] = example.trimEnd().split('\n');
      const printed = comparable(repo.run('sh', ['-c', command]).output);
      const expected = comparable(shown.join('\n'));
      if (expected.at(-1) === '…') expect(printed.slice(0, expected.length - 1)).toEqual(expected.slice(0, -1));
      else expect(printed.sort()).toEqual(expected.sort());
    }
  },
);

const configsIn = (page: string) => codeIn(page, 'yaml').filter((code) => code.startsWith('# .agents/agentguard.yml'));

test.each(pagesWith(configsIn))('the config in %s is valid', (page, configs) => {
  for (const text of configs) expect(parseConfig({ file: page, text })).not.toEqual({});
});

const programsIn = (page: string) => codeIn(page, 'js').filter((code) => /^\/\/ \S+\.mjs\n/.test(code));

test.each(pagesWith(programsIn))('the programs in %s run', (_, programs) => {
  const repo = exampleRepo();
  for (const input of programs)
    expect(repo.run('node', ['--input-type=module'], { input })).toMatchObject({ status: 0 });
});

test.each(PAGES)('the links in %s lead somewhere', (page) => {
  const links = [...textOf(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g)];
  const broken = links.filter(([, path, anchor]) => {
    const target = path ? join(dirname(page), path) : page;
    if (!fs.existsSync(join(PROJECT, target))) return true;
    const slugger = new GithubSlugger();
    return (
      anchor && ![...textOf(target).matchAll(/^#+ (.*)/gm)].some(([, title = '']) => slugger.slug(title) === anchor)
    );
  });
  expect(broken.map(([link]) => link)).toEqual([]);
});
