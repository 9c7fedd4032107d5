import type { Kind } from './kind.ts';

/** How a tool is given some files in place of its own path operands. */
export interface PerFile {
  /** Extensions, with the dot, and whole file names that it covers in a folder. Absent when it sorts that out itself. */
  extensions?: string[];
  /** An option whose value replaces `extensions`, such as `--ext .js,.ts`. */
  extensionsOption?: string;
  /** Options that make it pass over named files which it ignores or does not know, as it would in a folder. */
  options?: string[];
  /** It reads operands as globs, so `[id].ts` must be escaped unless it finds the file first. */
  globs?: 'always' | 'unless-file';
  /** It checks a named file even when its ignore rules exclude it, whatever the options. */
  ignoresOnlyInFolders?: boolean;
  /** Its verdict on a file depends only on that file and on `config`. */
  independent: boolean;
}

/** What a native program or add-on can read. Where a preload cannot see, this bounds it. */
export interface Reads {
  /** Extensions, with the dot, and whole file names, beside `config`. Absent when it may read any file. */
  extensions?: string[];
  /** Its work is done outside Node's `fs`: it is a native binary, or loads an add-on that opens files. */
  native?: boolean;
}

/** What is known about a program or one of its subcommands. A subcommand inherits what it does not set. */
export interface Tool {
  /** Absent when only the subcommands are known. */
  kind?: Kind;
  /** What it does, after its name, for a kind that is not a check: `installs packages`. */
  does?: string;
  /** Other names of the program, and of its package or Python module. */
  aliases?: string[];
  /** By the first operand. Several names can share an entry: `'check lint'`. */
  commands?: Record<string, Tool>;
  /** With `commands`: any other first operand is a path or a pattern, not an unknown subcommand. */
  takesPaths?: boolean;
  /** Options that take the next word as their value. */
  valued?: string[];

  /** Options that make it change source files. */
  fixOptions?: string[];
  /** It changes source files unless it is given one of these. */
  fixesUnless?: string[];
  /** Options that replace `fixOptions` to make it report and fail. Absent when it has no such form. */
  checkWith?: string[];
  /** Its fixer: the call without the `remove` options, with the `add` ones, and with `command` as its subcommand. */
  fixer?: { remove?: string[]; add?: string[]; command?: string };
  /** Options that make it publish, upload, install or never end, each with what it then does. */
  unsafeOptions?: Record<string, string>;
  /** Options that turn a tool which is not a check into one, such as `--dry-run`. */
  checkOptions?: string[];
  /** It leaves output that other steps may read: always, or unless it is given one of these options. */
  writes?: true | { unless: string[] };
  /** It writes source files, so it runs only where CI asserts that nothing changed. */
  generates?: boolean;
  /** Skipping it changes what the later steps of its job would test. */
  taints?: boolean;
  /** Its verdict depends on commits or refs: always, or when it is given one of these options. */
  history?: true | string[];

  perFile?: PerFile;
  /** Its form for the tests that import some files: `command` replaces its subcommand, and the files follow `options`. */
  related?: { command?: string; options: string[] };
  /** Globs of the file names that configure it, in any folder. */
  config?: string[];
  reads?: Reads;
}

export type Catalogue = Record<string, Tool>;
