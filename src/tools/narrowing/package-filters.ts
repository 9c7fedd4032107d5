// How each workspace runner says which packages it covers, and how it is told to cover fewer.
import { list } from '../../shell/options.ts';
import {
  type Argument,
  hasFlag,
  missingFlags,
  operandsOf,
  splitArguments,
  splitForwarded,
  valuesOf,
} from './arguments.ts';
import { asksForAtLeast, type ReadFile } from './versions.ts';

export type Ecosystem = 'javascript' | 'cargo' | 'go';

interface PackageName {
  name: string;
  /** From the folder that the call runs in. */
  path: string;
}

/** A call that runs over several packages. */
export interface PackageCall {
  ecosystem: Ecosystem;
  /** Globs of names or of `./folders`; a leading `!` leaves out. None means every package. */
  selectors: string[];
  /** Each selector is there as a name and as a path, so some match nothing. */
  triesEachReading?: boolean;
  /** Without selectors, Cargo picks by the folder and by `default-members`. */
  usesDefaults?: boolean;
  /** The package script that it runs. It passes over packages that have none. */
  script?: string;
  /** It builds what a package needs by itself. */
  ordersBuilds?: boolean;
  /** The arguments of the calls that cover just these packages, and go on after a failure. Absent when there are none. */
  only?: (packages: readonly PackageName[]) => string[][];
}

type Reader = (own: string[], read: ReadFile) => PackageCall | undefined;

function without(args: readonly Argument[], flags: readonly string[]): string[] {
  return args.flatMap(({ flag = '', words }) => (flags.includes(flag) ? [] : words));
}

function each(flag: string, packages: readonly PackageName[]): string[] {
  return packages.map(({ name }) => `${flag}=${name}`);
}

/** The script in `run <script>`, or in a bare `<script>`. */
function scriptOf([first, second]: readonly string[]): string | undefined {
  if (first === 'exec') return undefined;
  const script = first === 'run' || first === 'run-script' ? second : first === 't' ? 'test' : first;
  return script?.startsWith('/') ? undefined : script;
}

const pnpm: Reader = (own) => {
  const filters = ['--filter', '-F'];
  const args = splitArguments(own, [...filters, ...list('--workspace-concurrency --reporter --loglevel -C --dir')]);
  // What follows the script's name belongs to the script.
  const operands = args.filter(({ flag }) => !flag);
  const last = operands[['run', 'run-script', 'exec'].includes(operands[0]?.value ?? '') ? 1 : 0];
  if (!last) return;
  const [head, tail] = [args.slice(0, args.indexOf(last)), args.slice(args.indexOf(last))];
  if (!hasFlag(head, ['-r', '--recursive', '--parallel', ...filters])) return;
  if (hasFlag(head, list('--include-workspace-root -w --workspace-root -C --dir --filter-prod'))) return;
  const rest = [...missingFlags(head, ['--no-bail']), ...without(head, filters), ...tail.flatMap(({ words }) => words)];
  return {
    ecosystem: 'javascript',
    selectors: valuesOf(head, filters),
    script: scriptOf(operandsOf(args)),
    only: (packages) => [[...each('--filter', packages), ...rest]],
  };
};

const npm: Reader = (own) => {
  const [filters, all] = [list('-w --workspace'), list('--workspaces -ws --ws')];
  const args = splitArguments(own, [...filters, '--prefix']);
  if (!hasFlag(args, [...filters, ...all]) || hasFlag(args, list('--include-workspace-root -iwr --prefix'))) return;
  return {
    ecosystem: 'javascript',
    selectors: valuesOf(args, filters).flatMap((selector) => [selector, `./${selector}`, `./${selector}/*`]),
    triesEachReading: true,
    script: scriptOf(operandsOf(args)),
    only: (packages) => [[...without(args, [...filters, ...all]), ...each('--workspace', packages)]],
  };
};

const yarn: Reader = (own) => {
  const [group, command, ...rest] = own;
  if (group === 'workspace' && command) {
    return { ecosystem: 'javascript', selectors: [command], only: () => [own] };
  }
  if (group !== 'workspaces') return;
  if (command === 'run') {
    const only: PackageCall['only'] = (packages) => packages.map(({ name }) => ['workspace', name, 'run', ...rest]);
    return { ecosystem: 'javascript', selectors: [], script: rest[0], only };
  }
  const args = splitArguments(rest, list('--include --exclude --from -j --jobs'));
  const picksItself = args.some(({ flag = '' }) => /^(--since|--from|--recursive|-[a-zA-Z]*R[a-zA-Z]*)$/.test(flag));
  if (command !== 'foreach' || picksItself) return;
  return {
    ecosystem: 'javascript',
    selectors: [...valuesOf(args, ['--include']), ...valuesOf(args, ['--exclude']).map((name) => `!${name}`)],
    script: scriptOf(operandsOf(args)),
    only: (packages) => [[group, command, ...each('--include', packages), ...without(args, ['--include'])]],
  };
};

const bun: Reader = (own) => {
  const filters = list('--filter -F --workspaces');
  const args = splitArguments(own, list('--filter -F --elide-lines'));
  if (!hasFlag(args, filters)) return;
  const rest = without(args, filters);
  if (rest[0] === 'run') rest.shift();
  return {
    ecosystem: 'javascript',
    selectors: valuesOf(args, filters),
    script: scriptOf(operandsOf(args)),
    only: (packages) => [['run', ...each('--filter', packages), ...rest]],
  };
};

const turbo: Reader = (own) => {
  const filters = ['--filter', '-F'];
  const args = splitArguments(own, [...filters, ...list('--concurrency --cache-dir --output-logs --log-order --cwd')]);
  if (hasFlag(args, ['--affected', '--cwd']) || operandsOf(args).some((task) => task.includes('#'))) return;
  return {
    ecosystem: 'javascript',
    selectors: valuesOf(args, filters),
    ordersBuilds: true,
    only: (packages) => [
      [...without(args, filters), ...each('--filter', packages), ...missingFlags(args, ['--continue'])],
    ],
  };
};

const lerna: Reader = (own) => {
  const args = splitArguments(own, list('--scope --ignore --concurrency'));
  if (own[0] !== 'run' || args.some(({ flag = '' }) => /^--(since|include-)/.test(flag))) return;
  return {
    ecosystem: 'javascript',
    selectors: [...valuesOf(args, ['--scope']), ...valuesOf(args, ['--ignore']).map((name) => `!${name}`)],
    only: (packages) => [
      [...without(args, ['--scope']), ...each('--scope', packages), ...missingFlags(args, ['--no-bail'])],
    ],
  };
};

const tsdown: Reader = (own, read) => {
  const config = list('ts mts js mjs').map((extension) => read(`tsdown.config.${extension}`) ?? '');
  const folders = config.join('').match(/^\s*workspace:\s*(true|(['"])[^'"]+\2|\[[^\]]*\])/m)?.[1];
  // Older versions read `--filter` otherwise.
  if (own.length > 0 || !folders || !asksForAtLeast(read, 'tsdown', 0, 22)) return;
  return {
    ecosystem: 'javascript',
    selectors: [...folders.matchAll(/['"](!?)([^'"]+)['"]/g)].map(([, not, glob]) => `${not}./${glob}`),
    only: (packages) => [packages.map(({ path }) => `--filter=${path}`)],
  };
};

const cargo: Reader = (own) => {
  const picking = list('-p --package --exclude --workspace --all');
  const args = splitArguments(own, list('-p --package --exclude --target --profile -j --jobs --color -F --features'));
  const command = operandsOf(args).find((operand) => !operand.startsWith('+')) ?? '';
  if (!list('test check clippy build doc fmt nextest').includes(command) || hasFlag(args, ['--manifest-path'])) return;
  // Cargo refuses a feature or a target that none of the chosen packages has.
  const needsAll = hasFlag(args, list('-F --features --lib --doc --bin --test --example --bench'));
  const carryOn = ['test', 'nextest'].includes(command) ? missingFlags(args, ['--no-fail-fast']) : [];
  const only: PackageCall['only'] = (packages) => [
    [...without(args, picking), ...packages.flatMap(({ name }) => ['-p', name]), ...carryOn],
  ];
  return {
    ecosystem: 'cargo',
    selectors: [...valuesOf(args, ['-p', '--package']), ...valuesOf(args, ['--exclude']).map((name) => `!${name}`)],
    usesDefaults: !hasFlag(args, picking),
    ordersBuilds: true,
    only: needsAll ? undefined : only,
  };
};

const GO_VALUE_FLAGS = list('-coverpkg -coverprofile -run -skip -tags -timeout -o --config -c --new-from-rev');

/** `go build` is left out: given one main package, it writes the program into the tree. */
function goTool(...subcommands: string[]): Reader {
  return (own) => {
    if ((subcommands.length > 0 && !subcommands.includes(own[0] ?? '')) || own.includes('-C')) return;
    if (own.includes('-args')) return;
    const args = splitArguments(own, GO_VALUE_FLAGS);
    const patterns = operandsOf(args).filter((operand) => /^\.(\/|$)/.test(operand));
    if (patterns.length === 0 && own[0] !== 'run') return;
    const rest = args.flatMap(({ flag, words }) => (!flag && patterns.includes(words[0] ?? '') ? [] : words));
    return {
      ecosystem: 'go',
      selectors: patterns.map((pattern) => pattern.replace(/\.\.\.$/, '**').replace(/^\.$/, './')),
      ordersBuilds: true,
      only: (packages) => [[...rest, ...packages.map(({ path }) => (path === '.' ? path : `./${path}`))]],
    };
  };
}

const READERS: ReadonlyMap<string, Reader> = new Map([
  ...Object.entries({ pnpm, npm, yarn, bun, turbo, lerna, tsdown, cargo }),
  ['go', goTool('test', 'vet')],
  ['golangci-lint', goTool('run')],
  ['staticcheck', goTool()],
]);

export function readPackageCall(tool: string, args: readonly string[], read: ReadFile): PackageCall | undefined {
  const [own, forwarded] = splitForwarded(args);
  const call = READERS.get(tool)?.(own, read);
  const only = call?.only;
  return only ? { ...call, only: (packages) => only(packages).map((narrowed) => [...narrowed, ...forwarded]) } : call;
}

/** Nx infers its graph from imports as well as manifests, so it is given the files and picks the projects itself. */
export function nxAffectedArguments(args: readonly string[], files: readonly string[]): string[] | undefined {
  const [[command, ...own], forwarded] = splitForwarded(args);
  const picksProjects = hasFlag(splitArguments(own, []), ['-p', '--projects']);
  if (command !== 'run-many' || picksProjects || files.some((file) => /[\s,"]/.test(file))) return undefined;
  return ['affected', ...own.filter((word) => word !== '--all'), `--files=${files.join(',')}`, ...forwarded];
}
