import { relativeTo } from '../../../system/paths.ts';
import type { Confinement } from '../sandbox.ts';

/** An action of `assets/sandbox/hold.pl`. Its arguments are `at`, `from` and `more`. */
export interface Mount {
  kind:
    | 'bind'
    | 'show'
    | 'link'
    | 'empty'
    | 'maskFile'
    | 'maskFolder'
    | 'proc'
    | 'terminals'
    | 'overlay'
    | 'optionalOverlay';
  at: string;
  /** The host's path whose content it shows. */
  from?: string;
  more?: string[];
}

export interface Secret {
  path: string;
  isFolder: boolean;
  /** Hidden even where a bind or an overlay shows this very path. */
  isCredential: boolean;
}

export interface Needed {
  path: string;
  /** Where it leads, if it is a link. */
  target?: string;
}

/** What a plan depends on besides the confinement. Each path exists, and has no link above it. */
export interface HostFiles {
  secrets: Secret[];
  needed: Needed[];
  /** `/tmp`, wherever it leads. */
  tmp: string;
  /** The other folders for temporary files. */
  otherTmp: string[];
  /** Folders of the machine's services, and the user's own inside them. */
  runtime: string[];
  /** Paths to show read-only, by where they go: devices, and what root could write to in `/proc`. */
  system: Record<string, string>;
}

const HOST: Mount = { kind: 'show', at: '', from: '' };

const SYSTEM: Mount[] = [
  { kind: 'proc', at: '/proc' },
  { kind: 'empty', at: '/dev', more: ['755'] },
  { kind: 'terminals', at: '/dev/pts' },
  link('/dev/ptmx', 'pts/ptmx'),
  link('/dev/fd', '/proc/self/fd'),
  ...['stdin', 'stdout', 'stderr'].map((name, descriptor) => link(`/dev/${name}`, `/proc/self/fd/${descriptor}`)),
];

/** What to mount over the host's read-only files, in order. */
export function planMounts(confinement: Confinement, host: HostFiles): Mount[] {
  const temporary: Mount[] = [
    { kind: 'bind', at: host.tmp, from: confinement.tmp },
    ...host.otherTmp.map((at): Mount => ({ kind: 'empty', at, more: ['1777'] })),
  ];
  const mounts: Mount[] = [
    ...SYSTEM,
    ...Object.entries(host.system).map(([at, from]) => show(at, from)),
    ...host.runtime.map((at): Mount => ({ kind: 'empty', at, more: [at.startsWith('/run/') ? '700' : '755'] })),
    ...temporary,
    ...confinement.binds.map(({ from, at, readOnly }): Mount => ({ kind: readOnly ? 'show' : 'bind', at, from })),
    ...confinement.overlays.map(
      ({ lower, upper, work, at, optional }): Mount => ({
        kind: optional ? 'optionalOverlay' : 'overlay',
        at,
        from: lower,
        more: [upper, work],
      }),
    ),
  ];
  const secretPaths = new Set(host.secrets.map(({ path }) => path));
  const needed = host.needed
    .flatMap((each) => [...topLevelEntry(each.path, temporary), each])
    .filter(({ path }) => !secretPaths.has(path));

  // From the top down, since a needed path may lie in a hidden folder, and hold another.
  for (const each of [...host.secrets, ...needed].sort((a, b) => depth(a.path) - depth(b.path))) {
    if ('isFolder' in each) {
      mounts.push(...masksFor(each, mounts));
      continue;
    }
    const cover = coverOf(each.path, mounts);
    const isCoveredUp = temporary.includes(cover) || cover.kind === 'empty' || cover.kind === 'maskFolder';
    if (isCoveredUp && cover.at !== each.path) {
      mounts.push(each.target === undefined ? show(each.path, each.path) : link(each.path, each.target));
    }
  }
  return mounts.sort((a, b) => depth(a.at) - depth(b.at));
}

/** The entries of `folder` that are mount points, or hold some. */
export function mountPointsIn(folder: string, mounts: readonly Mount[]): string[] {
  return [...new Set(mounts.flatMap(({ at }) => firstName(folder, at) || []))];
}

/** One mask for each place where the secret would show. */
function masksFor({ path, isFolder, isCredential }: Secret, mounts: readonly Mount[]): Mount[] {
  return [HOST, ...mounts].flatMap((mount): Mount[] => {
    const inside = mount.from === undefined ? undefined : relativeTo(mount.from, path);
    if (inside === undefined || (inside === '' && !isCredential)) return [];
    const at = inside === '' ? mount.at : `${mount.at}/${inside}`;
    return coverOf(at, mounts) === mount ? [{ kind: isFolder ? 'maskFolder' : 'maskFile', at }] : [];
  });
}

/** What lies side by side in one temporary folder belongs together. */
function topLevelEntry(path: string, temporary: readonly Mount[]): Needed[] {
  return temporary.flatMap(({ at }) => {
    const name = firstName(at, path);
    return name && `${at}/${name}` !== path ? [{ path: `${at}/${name}` }] : [];
  });
}

/** The mount through which `path` is seen. */
function coverOf(path: string, mounts: readonly Mount[]): Mount {
  return mounts.reduce(
    (cover, mount) => (mount.at.length >= cover.at.length && relativeTo(mount.at, path) !== undefined ? mount : cover),
    HOST,
  );
}

function firstName(folder: string, path: string): string | undefined {
  return relativeTo(folder, path)?.split('/')[0];
}

function depth(path: string): number {
  return path.split('/').length;
}

function show(at: string, from: string): Mount {
  return { kind: 'show', at, from };
}

function link(at: string, target: string): Mount {
  return { kind: 'link', at, more: [target] };
}
