/** A package that a lockfile says is installed. */
export interface Locked {
  name: string;
  /** The folder whose imports must find it, from the lockfile's folder. */
  from: string;
  /** Any of these is right. Empty for a link, a Git source and the like, which need only be there. */
  versions: string[];
  /** It may be absent, such as a binary for another platform. */
  optional: boolean;
}

export interface LockfileContent {
  packages: Locked[];
  /** A dependency in a `package.json` that the lockfile lacks. CI's frozen install fails on it. */
  unlocked?: string;
}

export function versionsOf(...candidates: unknown[]): string[] {
  return candidates.flatMap((text) => (typeof text === 'string' && /^\d+\.\d+\.\d+[\w.+-]*/.exec(text)?.[0]) || []);
}

export const DEPENDENCY_FIELDS = ['dependencies', 'devDependencies', 'optionalDependencies'] as const;
