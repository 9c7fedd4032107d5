// Which of the variables that a failed step did not get it asked for.

import { posix } from 'node:path';
import { attempt } from '../../system/attempt.ts';
import type { Task } from '../../tools/task.ts';
import type { Tree } from '../../tree/tree.ts';

/** Every shell sets these, and many programs look at them. */
const COMMON =
  /^(_|HOME|PWD|OLDPWD|SHLVL|TERM\w*|TMP(DIR)?|TEMP|HOSTNAME|(NO_|FORCE_)?COLOR\w*|XDG_\w+|npm_\w+|INIT_CWD|AGENTGUARD_\w+|LEFTHOOK\w*)$/;
const LOOK_UP = /(?:\$\{?|\b(?:env|environ|getenv|ENV|var)(?:\.get|\.fetch)?\W{1,3})([A-Za-z_]\w*)/gi;
const MOST_FILES = 200;

interface Evidence {
  task: Task;
  output: string;
  /** The files of the tree that it was seen to read. */
  read: readonly string[];
}

export function variablesAskedFor(withheld: readonly string[], tree: Tree, { task, output, read }: Evidence): string[] {
  const named = (task.script.match(/[\w@./-]+/g) ?? []).map((word) => posix.join(task.cwd, word));
  const files = [...new Set([...named, ...read])].filter((path) => tree.files.has(path)).slice(0, MOST_FILES);
  const code = [task.script, ...files.map((path) => attempt(() => tree.read(path)))].join('\n');
  const asked = new Set([
    ...Array.from(code.matchAll(LOOK_UP), ([, name]) => name),
    ...(output.match(/\b[A-Z][A-Z\d]*_[A-Z\d_]+\b/g) ?? []),
  ]);
  return withheld.filter((name) => asked.has(name) && !COMMON.test(name) && !(name in task.env));
}
