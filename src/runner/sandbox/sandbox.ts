// What the room asks of a sandbox. Every path is absolute, with links resolved.

/** A folder that steps may write to. Without `Confiner.mounts`, `at` is always `from`. */
export interface Bind {
  from: string;
  at: string;
  /** Steps may only read it. */
  readOnly?: boolean;
}

/** Shows `lower` at `at`, and sends what is written there to `upper`. */
export interface Overlay {
  lower: string;
  upper: string;
  /** An empty folder beside `upper`, for the kernel's use. */
  work: string;
  at: string;
  /** If it cannot be mounted, `lower` is there read-only, and the sandbox opens all the same. */
  optional?: boolean;
}

export interface Confinement {
  /** A bind or an overlay may lie inside another, inside a hidden folder, or under `/tmp`. */
  binds: Bind[];
  overlays: Overlay[];
  /** The folder that stands for `/tmp`. It is writable too. */
  tmp: string;
  /** Files and folders that steps must not read. Credentials and the machine's sockets are hidden without asking. */
  hidden: string[];
  /** Paths that must stay readable, also under `/tmp`, `/run` or a hidden folder. They need not exist. */
  needed: string[];
  /** Whether the outside network can be reached. The developer's own localhost never can. */
  network: boolean;
}

/** One open sandbox. Its commands share its files and its loopback. */
export interface Sandbox {
  /** The argv that runs `argv` inside, in the folder `cwd` as seen there. It keeps stdio, variables and exit code. */
  command(argv: readonly string[], cwd: string): string[];
  /** A path by which this process can read and write what the sandbox has at `path`. Links in it are not followed. */
  view(path: string): string;
  /** Names in `Confinement.tmp` that the sandbox mounts on. They are no step's files, and they stay after `close`. */
  tmpMountPoints?: readonly string[];
  /** Ends every process inside. The death of this process does the same. On macOS, neither does: end the process groups. */
  close(): Promise<void>;
}

export interface Confiner {
  /** As `doctor` names it. */
  name: string;
  /** It can show a folder at another path, and make overlays. */
  mounts: boolean;
  /** Each sandbox has a loopback of its own, so ports cannot clash. */
  ownLoopback: boolean;
  /** Throws a Problem when the system refuses. */
  open(confinement: Confinement): Promise<Sandbox>;
}

/** Why there is no sandbox here, and how to get one. */
export interface NoSandbox {
  reason: string;
  mend: string;
}
