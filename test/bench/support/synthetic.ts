import type { Workspace } from './workspace.ts';

const WORKFLOW = `on: pull_request
jobs:
  ci:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: npm run lint
      - run: npm test
`;

/** `size` files in all, a hundred to a folder, and two checks that cost one Node start each. */
export function syntheticFiles(size: number) {
  const files: Record<string, string | object> = {
    '.github/workflows/ci.yml': WORKFLOW,
    '.gitignore': 'node_modules/\n.turbo/\n.wireit/\n',
    'README.md': '# Synthetic\n',
    'package.json': {
      name: 'synthetic',
      private: true,
      packageManager: 'npm@10.0.0',
      scripts: { lint: 'node scripts/lint.js', test: 'node scripts/test.js' },
    },
    'scripts/lint.js': "require('node:fs').readdirSync('src');\n",
    'scripts/test.js': "require('node:assert').equal(require('../src/p0/m0/f0.js').value, 0);\n",
  };
  for (let index = 0, left = size - Object.keys(files).length; index < left; index++) {
    const folder = `src/p${Math.floor(index / 5000)}/m${Math.floor(index / 100)}`;
    files[`${folder}/f${index}.js`] = `// ${'filler '.repeat(20 + (index % 100))}\nexports.value = ${index};\n`;
  }
  return files;
}

/** Commits `files` on `main`, pushes them to an origin, and switches to the branch `work`. */
export function fillRepository(workspace: Workspace, files: Record<string, string | object>) {
  workspace.git('init', '-q', '-b', 'main');
  workspace.write(files);
  workspace.git('-c', 'core.bigFileThreshold=1', 'add', '-A');
  workspace.commit('first');
  workspace.addOrigin();
  workspace.git('switch', '-q', '-c', 'work');
}
