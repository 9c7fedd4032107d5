import { posix } from 'node:path';
import type { Step } from '../../registry/step.ts';
import { configures, LOCKFILE } from '../../tools/narrowing/config-files.ts';
import { hasExtension, TYPE_CHECKED } from '../../tools/narrowing/languages.ts';
import { PER_FILE_FORMS } from '../../tools/narrowing/per-file.ts';
import { ESLINT_ON_MARKDOWN, PROSE_WORDS, READS_NO_PROSE, READS_ONLY } from '../../tools/narrowing/reads.ts';
import type { Task } from '../../tools/task.ts';
import type { Tree } from '../../tree/tree.ts';
import type { Layout } from './change.ts';

function lintsMarkdown(tree: Tree): boolean {
  return [...tree.files.keys()].some((path) => /eslint/.test(path) && ESLINT_ON_MARKDOWN.test(tree.read(path) ?? ''));
}

function readsOnlyCode({ tools, programs }: Task, tree: Tree): boolean {
  const isCodeTool = (name: string): boolean => READS_NO_PROSE.has(name) || (name === 'eslint' && !lintsMarkdown(tree));
  return tools.length > 0 && [...tools, ...programs].every(isCodeTool);
}

/** Those of `files` that a task which takes no list of files may read. In doubt, it may. */
export function filesRead(task: Task, step: Step, files: readonly string[], layout: Layout): string[] {
  const tool = task.call?.tool ?? '';
  const [only, typeChecked] = [READS_ONLY.get(tool), TYPE_CHECKED.get(tool)];
  const formats = task.kind === 'format' || task.tools.some((name) => PER_FILE_FORMS.get(name)?.isFormatter);
  const mayReadAnything = formats || !['test', 'typecheck', 'build'].includes(task.kind);
  const readsProse =
    PROSE_WORDS.test([step.command, task.script, task.cwd, ...task.tools].join(' ')) ||
    (mayReadAnything && !readsOnlyCode(task, layout.tree));

  return files.filter((path) => {
    const role = layout.role(path);
    if (layout.isDoc(path)) return formats;
    if (step.assertsCleanTree || task.readsHistory) return true;
    if (role === 'generated') return false;
    if (LOCKFILE.test(path) || task.tools.some((name) => configures(path, name))) return true;
    if (only) return only.test(path);
    if (typeChecked) return hasExtension(path, typeChecked) && !(role === 'housekeeping' && path.endsWith('.json'));
    if (role === 'input' || task.script.includes(posix.basename(path))) return true;
    return role === 'prose' ? readsProse : mayReadAnything;
  });
}
