import type { Files } from '../../shell/files.ts';
import type { Kind } from '../../tools/kind.ts';
import type { Task } from '../../tools/task.ts';
import type { Decision } from '../step.ts';

/** What the judge may ask about a repository. */
export interface RepositoryView {
  /** Absolute: what `$GITHUB_WORKSPACE` is here. */
  root: string;
  tree: Files;
  /** Whether Git would ignore this path from the root. It need not exist; a folder is asked with a trailing `/`. */
  isIgnored(path: string): boolean;
}

export interface ScriptInput {
  /** The folders that earlier steps put on PATH. */
  addedPath?: string[];
  /** The `run:` text. Any `${{ }}` still in it, or in `env`, counts as unknown text and is kept in the tasks. */
  script: string;
  /** The shell's argv, with `{0}` for the script's file. */
  shell: string[];
  /** From the root. */
  cwd: string;
  env: Record<string, string>;
  /** The step's name and its job's, which can make the repository's own program a check. They never excuse a hazard. */
  names?: string[];
  /** A later step of the job asserts a clean tree, so a formatter becomes its check form and a generator may run. */
  cleanTreeAssertedLater?: boolean;
  /** Config says to run it: an undecided piece runs as written. */
  approved?: boolean;
}

/** What a script appends to `$GITHUB_ENV`, `$GITHUB_OUTPUT` and `$GITHUB_PATH`. */
export interface Exports {
  /** `undefined` for a value that only running can tell. */
  env: Record<string, string | undefined>;
  outputs: Record<string, string | undefined>;
  path: string[];
  /** Some name, value or folder is known only by running the piece. */
  late: boolean;
}

/** A script, or one part of a script that mixes set-up and checks. */
export interface Piece {
  /** Its own text, as CI spells it, or its check form. */
  command: string;
  /** Lines before it in the script. */
  lineOffset: number;
  /** A word for the step's id: the script, target or tool that it calls, such as `lint` or `cargo-fmt`. */
  label: string;
  kind: Kind;
  decision: Decision;
  reason: string;
  /** It is skipped and holds a check. */
  unchecked: boolean;
  /** It is only harmless glue. It is skipped, yet has tasks, for when a later step needs its exports or its files. */
  glue: boolean;
  /** It does not run, and the later checks of its job would test something else without it: what it does. */
  taint?: string;
  /** It asserts a clean tree. With `run`, compare the tree before and after it; else it has nothing else to run. */
  assertsCleanTree: boolean;
  exports: Exports;
  /** Empty unless the decision is `run` or it is glue. */
  tasks: Task[];
}
