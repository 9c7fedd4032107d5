import type { Matrix } from './matrix.ts';
import { archOf, isNativeTarget, type Machine, systemOf, TARGET_TRIPLE } from './platform.ts';
import { asText, isMapping, type Mapping, OTHER_KEYS, Unknown, type Value } from './value.ts';

/** The cell that stands for all that differ from it only in platform or version. */
export interface ChosenCell {
  cell: Mapping;
  /** The others that could run on this machine, best first. A step may be meant for just one of them. */
  siblings: Mapping[];
  /** Its values that set it apart from the other chosen cells. */
  labels: string[];
  /** The other processor or interpreter that it is for. */
  foreign?: string;
}

const PLATFORM_KEY = /^(os|runs[-_]?on|arch(itecture)?|goos|goarch|distro|cc|cxx|compiler)$/i;
const VERSION_KEY =
  /(^|[-_])(versions?|ver|toolchain|msrv)$|^(node|python|go|ruby|php|java|ts)version$|^(node(js)?|python|py|ruby|go(lang)?|rustc?|php|java|jdk|deno|bun|dotnet|perl|elixir|otp)$/i;
const SHARD_KEY = /shard|chunk|part|split|group|index|slice|batch|total/i;
const PLATFORM_VALUE = /^(ubuntu|linux|windows|win|macos|mac|darwin)([-_ /](latest|\d|x64|x86|arm|amd|aarch).*)?$/i;
const VERSION_VALUE = /^[v^~>=< ]*\d+\.[\dx*]|^(py|pypy-?)\d/i;
const AS_INSTALLED = /^(stable|latest|current|default|locked|lts\/\*|)$/i;
const UNUSUAL =
  /nightly|beta|alpha|canary|(?<![a-z])(head|dev|rc|next|tip|master|main|min\w*|oldest|lowest\w*)(?![a-z])|\dt$/i;
const OTHER_INTERPRETER = /^(pypy|graalpy|jruby|truffleruby)/i;

function leaves(value: Value | undefined): string[] {
  if (value instanceof Unknown || value === undefined) return [];
  if (Array.isArray(value)) return value.flatMap(leaves);
  return isMapping(value) ? Object.values(value).flatMap(leaves) : [asText(value)];
}

function isEnvironmentKey(key: string, cells: readonly Mapping[]): boolean {
  if (PLATFORM_KEY.test(key) || VERSION_KEY.test(key)) return true;
  if (SHARD_KEY.test(key)) return false;
  const values = cells.flatMap((cell) => leaves(cell[key]));
  const telling = (value: string): boolean =>
    PLATFORM_VALUE.test(value) || VERSION_VALUE.test(value) || TARGET_TRIPLE.test(value);
  const fitting = (value: string): boolean =>
    telling(value) || AS_INSTALLED.test(value) || /^(\d+|nightly|beta|canary|next|head|oldest|lowest)$/i.test(value);
  return values.some(telling) && (values.every(fitting) || /^(platform|runner|container|image|host)$/i.test(key));
}

function foreignValue(values: readonly string[], machine: Machine): string | undefined {
  return values.find(
    (value) => OTHER_INTERPRETER.test(value) || (TARGET_TRIPLE.test(value) && !isNativeTarget(value, machine)),
  );
}

/** From 0, for the version that is most likely installed here, to 3. */
function versionDistance(key: string, value: string, machine: Machine): number {
  const [major, minor = 0] = value.match(/\d+/g)?.map(Number) ?? [];
  if (UNUSUAL.test(value)) return 3;
  if (/^node/i.test(key)) return major === undefined ? 0.005 : Math.abs(major - machine.nodeMajor) / 100;
  if (AS_INSTALLED.test(value) || PLATFORM_KEY.test(key)) return 0;
  return major === undefined ? 1 : 1 / (2 + major + minor / 1000);
}

/** Lower fits better. */
function misfit(cell: Mapping, keys: readonly string[], runsOn: string, machine: Machine): number {
  const values = keys.flatMap((key) => leaves(cell[key]));
  const system = systemOf(`${runsOn} ${values.filter((value) => PLATFORM_VALUE.test(value)).join(' ')}`);
  const allowedToFail = Object.entries(cell).some(([key, value]) => value === true && /experiment|fail/i.test(key));
  const distances = keys.flatMap((key) => leaves(cell[key]).map((value) => versionDistance(key, value, machine)));
  return (
    (system === machine.system ? 0 : { Linux: 1e4, macOS: 1e5, Windows: 2e5 }[system]) +
    (foreignValue(values, machine) ? 1e5 : 0) +
    (archOf(`${runsOn} ${values.join(' ')}`) === machine.arch ? 0 : 1e3) +
    (allowedToFail ? 100 : 0) +
    distances.reduce((sum, distance) => sum + distance, 0)
  );
}

export interface CollapseOptions {
  machine: Machine;
  runsOn(cell: Mapping): string;
  /** Whether the key can change what the job's steps do. */
  matters(key: string): boolean;
}

/** One cell for each task, package or shard, on the platform and versions that fit this machine best. */
export function collapseMatrix({ axes, cells }: Matrix, { machine, runsOn, matters }: CollapseOptions): ChosenCell[] {
  const keys = [...new Set(cells.flatMap(Object.keys))].filter((key) => key !== OTHER_KEYS);
  const environment = keys.filter((key) => isEnvironmentKey(key, cells));
  // A flag that `include` sets on one version, such as `coverage: true`, makes no task of its own.
  const isFlag = (key: string): boolean =>
    axes.length > 0 && !axes.includes(key) && cells.every((cell) => typeof (cell[key] ?? true) === 'boolean');
  const taskKeys = keys.filter((key) => !environment.includes(key) && !isFlag(key) && matters(key));

  const groups = new Map<string, { cell: Mapping; misfit: number }[]>();
  for (const cell of cells) {
    const task = JSON.stringify(taskKeys.map((key) => cell[key] ?? ''));
    groups.set(task, [...(groups.get(task) ?? []), { cell, misfit: misfit(cell, environment, runsOn(cell), machine) }]);
  }
  const varying = taskKeys.filter((key) => new Set(cells.map((cell) => JSON.stringify(cell[key]))).size > 1);
  return [...groups.values()].map((group) => {
    const [best, ...others] = group.sort((a, b) => a.misfit - b.misfit);
    const cell = best?.cell ?? {};
    return {
      cell,
      siblings: others.filter((other) => other.misfit < 1e5).map((other) => other.cell),
      labels: varying.flatMap((key) => (cell[key] === true ? [key] : cell[key] === false ? [] : leaves(cell[key]))),
      foreign: foreignValue(
        environment.flatMap((key) => leaves(cell[key])),
        machine,
      ),
    };
  });
}
