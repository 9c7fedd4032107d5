import { rmSync } from 'node:fs';
import type { Bench } from '../support/bench.ts';

const SKILLS = 12;
const PARAGRAPHS = 60;

/** About 100 KB of instructions in all, with live paths, dead ones and commands. */
function page(seed: number) {
  const paragraph = (index: number) =>
    `## Part ${index}\n\nRead \`src/p0/m${seed}/f${seed * 100 + index}.js\` and run \`npm run lint\`. ` +
    `Keep the rest of the folder as it is${index % 20 === 0 ? `, like \`src/p0/m${seed}/gone${index}.js\`` : ''}.\n`;
  return Array.from({ length: PARAGRAPHS }, (_, index) => paragraph(index)).join('\n');
}

export default async function (bench: Bench) {
  const skills = Array.from({ length: SKILLS }, (_, index) => [
    `.agents/skills/s${index}/SKILL.md`,
    `---\nname: s${index}\ndescription: Use when measuring.\n---\n\n${page(index + 1)}`,
  ]);
  const repo = bench.synthetic(28_000, { 'AGENTS.md': page(0), ...Object.fromEntries(skills) });
  const { cold } = await bench.compare(
    {
      cold: {
        before: () => rmSync(repo.path('.agentguard'), { recursive: true, force: true }),
        run: () => repo.cli(['instructions', 'check']),
      },
    },
    { repeats: 3 },
  );
  bench.report({ name: 'instructions check, 28,000 files, no cache', value: cold, unit: 'ms', atMost: 1000 });
  await bench.againstBareNode('instructions show', repo, () => repo.cli(['instructions', 'show', 'src/p0/m1']), 3);
}
