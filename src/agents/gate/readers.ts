// The docs and CI-only files that a check is known to read. A scoped run asks the opposite: what it might read.
import type { Step } from '../../registry/step.ts';
import { globMatcher } from '../../system/globs.ts';
import { isWithin } from '../../system/paths.ts';
import type { Task } from '../../tools/task.ts';
import type { Tree } from '../../tree/tree.ts';
import { coverage } from '../../verify/scope/narrow-task.ts';
import { fromRoot } from '../../verify/scope/paths.ts';
import { isCall } from '../../verify/scope/with-arguments.ts';

const FORMATTED = /\.(md|markdown|mdx|ya?ml|json5?)$/i;
const TEXT = /^(?!.*\.(png|jpe?g|gif|webp|pdf)$)/i;
const PROSE = /\.(md|markdown|mdx|rst|adoc|asciidoc)$/i;

/** Words in a command, and the files that such a command reads. */
const READERS: [command: RegExp, files: RegExp][] = [
  [/\b(prettier|dprint|oxfmt|deno fmt)\b/, FORMATTED],
  [/\b(typos|codespell|cspell|editorconfig-checker|eclint|pre-commit|prek|reuse)\b/, TEXT],
  [/markdown|\b(mdformat|mdl|rumdl|remark|textlint|vale|alex|lychee|linkinator|doc8|rstcheck)\b|doctest/, PROSE],
  [/\b(vitepress|vuepress|docusaurus|mkdocs|sphinx(-build)?|mdbook|eleventy|hugo|jekyll|astro)\b/, PROSE],
  [/\b(actionlint|zizmor|action-validator)\b/, /^\.github\/(workflows|actions)\//],
  [/\byamllint\b/, /\.ya?ml$/],
  [/\bagentguard parity\b/, /^\.github\/workflows\//],
];

function readByTask(task: Task, files: readonly string[], tree: Tree): string[] {
  const words = `${task.script} ${task.tools.join(' ')}`;
  const kinds = READERS.filter(([command]) => command.test(words)).map(([, kind]) => kind);
  const ofKind = files.filter((path) => isWithin(path, task.cwd) && kinds.some((kind) => kind.test(path)));
  const covered = ofKind.length > 0 && isCall(task) ? coverage(task, ofKind, tree)?.files : undefined;
  const named = new Set(task.script.split(/[\s'"=<]+/).map((word) => fromRoot(task.cwd, word)));
  return [...(covered ?? ofKind), ...files.filter((path) => named.has(path))];
}

/** `isListedDoc` stands for the config's `docs`, which only a formatter reads. */
export function filesReadBy(
  steps: readonly Step[],
  files: readonly string[],
  tree: Tree,
  isListedDoc: (path: string) => boolean = () => false,
): string[] {
  const unlisted = files.filter((path) => !isListedDoc(path));
  const read = new Set(
    steps.flatMap((step) => {
      if (step.inputs) return files.filter(globMatcher(step.inputs));
      return step.tasks.flatMap((task) => readByTask(task, task.kind === 'format' ? files : unlisted, tree));
    }),
  );
  return files.filter((path) => read.has(path));
}
