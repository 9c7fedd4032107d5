import { expect, test } from 'vitest';
import { isCode } from '../../../src/agents/gate/relevance.ts';

test.each([
  'src/a.ts',
  'AGENTS.md',
  'packages/a/CLAUDE.md',
  '.agents/skills/x/SKILL.md',
  '.agents/checks/tests.md',
  '.github/copilot-instructions.md',
  '.cursor/rules/a.mdc',
  'test/fixtures/page.md',
  'requirements.txt',
  'docs/requirements.txt',
  'docs/conf.py',
  'src/license.ts',
  '.github/scripts/release.js',
])('%s is code', (path) => expect(isCode(path)).toBe(true));

test.each([
  'README.md',
  'docs/guide.mdx',
  'docs/a/b.png',
  'LICENSE',
  '.github/workflows/release.yml',
  '.github/CODEOWNERS',
])('%s is not code', (path) => expect(isCode(path)).toBe(false));

test("the config's docs cannot excuse agent instructions", () => {
  expect(isCode('site/page.html', () => true)).toBe(false);
  expect(isCode('site/AGENTS.md', () => true)).toBe(true);
});
