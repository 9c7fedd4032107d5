import { expect, test } from 'vitest';
import { checkInstructions } from '../../src/library/instructions.ts';
import { createRepo } from '../support/rig.ts';

const FILES = {
  'package.json': {
    private: true,
    workspaces: ['packages/*'],
    scripts: { test: 'vitest', 'lint:fix': 'biome' },
    devDependencies: { '@biomejs/biome': '2', typescript: '5' },
  },
  'packages/web/package.json': { name: '@acme/web', private: true, scripts: { dev: 'vite' } },
  Makefile: 'include rules.mk\nall:\n\ttrue\ntest-%:\n\ttrue\n',
  'rules.mk': 'docs:\n\ttrue\n',
  'vendored/Makefile': 'include ../../elsewhere.mk\nall:\n\ttrue\n',
  justfile: 'alias r := ready\nready target="x":\n  true\n',
};

async function check(text, files = FILES) {
  const { findings } = await checkInstructions({
    cwd: createRepo({ ...files, 'AGENTS.md': text }, { commit: false }).dir,
  });
  return findings.map(({ line, severity, code, target, suggestion = '' }) =>
    `${line} ${severity} ${code} ${target} ${suggestion}`.trim(),
  );
}

const spans = (commands) => commands.map((command) => `- \`${command}\`\n`).join('');

test('finds scripts and targets that do not exist', async () => {
  const commands = [
    'npm run lint:fox',
    'CI=1 pnpm --filter @acme/web test',
    'cd packages/web && yarn build',
    'pnpm frobnicate',
    'make docs deploy',
    'just redy',
  ];
  const { 'vendored/Makefile': _, ...files } = FILES;
  expect(await check(`${spans(commands)}\n\`\`\`sh\n$ npm run \\\n  gone\n$ npm run removed\n\`\`\`\n`, files)).toEqual(
    [
      '1 error missing-script lint:fox lint:fix',
      '2 error missing-script test',
      '3 error missing-script build',
      '4 warning missing-script frobnicate',
      '5 error missing-target deploy',
      '6 error missing-target redy ready',
      '9 error missing-script gone',
      '11 error missing-script removed',
    ],
  );
});

test('flags, verbs, programs, placeholders and other bases are not dead scripts', async () => {
  const commands = [
    'pnpm -r --filter web run dev',
    'npm run -w packages/web dev',
    'npm run dev',
    'npm run --if-present other',
    'pnpm install --frozen-lockfile',
    'pnpm biome check',
    'yarn tsc',
    'bun test',
    'bun run index.ts',
    'npm run <script>',
    'npm run test:*',
    'pnpm --filter <package> other:script',
    'make -j 4 docs test-unit V=1',
    'make sure it works',
    'make -C vendored anything',
    'just r one',
  ];
  const elsewhere = '```sh\nnpm create vite app\nnpm run preview\n```\n\n```sh\ncd /tmp/app\nnpm run preview\n```\n';
  expect(await check(`${spans(commands)}\n${elsewhere}`)).toEqual([]);
});
