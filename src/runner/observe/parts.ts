// Splits what a task read among its parts: the files that a formatter checked, the test files that a runner ran, or
// the packages that a package manager ran a script in.
import type { TraceLine } from './trace.ts';

export interface Parts {
  kind: 'files' | 'tests' | 'packages';
  /** The absolute path of each part that ran. */
  all: readonly string[];
  /** The parts that an event matters to; `undefined` when it matters to all. */
  ownersOf(line: TraceLine): readonly string[] | undefined;
}

/** `undefined` when the parts of the task cannot be shown to stand alone. */
export function findParts(lines: readonly TraceLine[]): Parts | undefined {
  const has = (wanted: TraceLine[1]): boolean => lines.some(([, type]) => type === wanted);
  if (has('package')) return packageParts(lines);
  if (has('test')) return testParts(lines);
  if (has('evaluate') || !has('subject')) return undefined;
  const all = lines.flatMap((line) => (line[1] === 'subject' ? line[2] : []));
  return { kind: 'files', all, ownersOf: ([, type, path = '']) => (type === 'subject' ? [path] : undefined) };
}

/** An actor belongs to the part of its outermost marked ancestor: a test may start a test runner of its own. */
function partFinder(
  lines: readonly TraceLine[],
  marked: ReadonlyMap<string, string>,
): (actor: string) => string | undefined {
  const parts = new Map<string, string | undefined>();
  // A parent has always begun before its child.
  for (const line of lines)
    if (line[1] === 'began' && !parts.has(line[0])) parts.set(line[0], parts.get(line[3]) ?? marked.get(line[0]));
  return (actor) => parts.get(actor);
}

function packageParts(lines: readonly TraceLine[]): Parts {
  const folders = new Map(lines.flatMap((line) => (line[1] === 'package' ? [[line[2], line[3]]] : [])));
  const marked = new Map<string, string>();
  for (const [actor, type, ticket = ''] of lines) {
    const folder = type === 'began' ? folders.get(ticket) : undefined;
    if (folder) marked.set(actor, folder);
  }
  const packageOf = partFinder(lines, marked);
  return {
    kind: 'packages',
    all: [...marked.keys()].flatMap((actor) => packageOf(actor) ?? []),
    ownersOf([actor]) {
      const own = packageOf(actor);
      return own === undefined ? undefined : [own];
    },
  };
}

function testParts(lines: readonly TraceLine[]): Parts | undefined {
  const tests = new Map<string, string>();
  for (const [actor, type, path = ''] of lines) {
    // Coverage thresholds judge all the tests together.
    if (type === 'read' && path.includes('/@vitest/coverage-')) return undefined;
    if (type !== 'test') continue;
    // Test files that share a process can leave state to each other.
    if (tests.has(actor)) return undefined;
    tests.set(actor, path);
  }
  const testOf = partFinder(lines, tests);
  const runBy = new Map<string, (string | undefined)[]>();
  for (const [actor, type, path = ''] of lines) {
    if (type === 'evaluate') runBy.set(path, [...(runBy.get(path) ?? []), testOf(actor)]);
  }
  // A module that was transformed and that nobody was seen to run has some other user, whose imports are unknown.
  if (lines.some(([actor, type, path = '']) => type === 'subject' && !testOf(actor) && !runBy.has(path)))
    return undefined;
  return {
    kind: 'tests',
    all: [...tests.keys()].flatMap((actor) => testOf(actor) ?? []),
    ownersOf([actor, type, path = '']) {
      const own = testOf(actor);
      const owners = own === undefined && type === 'subject' ? (runBy.get(path) ?? [own]) : [own];
      return owners.every((owner) => owner !== undefined) ? owners : undefined;
    },
  };
}
