// Splits what a task read among its parts: the files that a formatter checked, or the test files that a runner ran.
import type { TraceLine } from './trace.ts';

export interface Parts {
  kind: 'files' | 'tests';
  /** The parts that an event matters to, by their absolute paths; `undefined` when it matters to all. */
  ownersOf(line: TraceLine): readonly string[] | undefined;
}

/** `undefined` when the parts of the task cannot be shown to stand alone. */
export function findParts(lines: readonly TraceLine[]): Parts | undefined {
  if (lines.some(([, type]) => type === 'test')) return testParts(lines);
  if (lines.some(([, type]) => type === 'evaluate') || !lines.some(([, type]) => type === 'subject')) return undefined;
  return { kind: 'files', ownersOf: ([, type, path]) => (type === 'subject' ? [path as string] : undefined) };
}

function testParts(lines: readonly TraceLine[]): Parts | undefined {
  const tests = new Map<string, string>();
  const parents = new Map<string, string>();
  for (const [actor, ...event] of lines) {
    if (event[0] === 'began' && event[2] !== '') parents.set(actor, event[2]);
    // Coverage thresholds judge all the tests together.
    if (event[0] === 'read' && event[1].includes('/@vitest/coverage-')) return undefined;
    if (event[0] !== 'test') continue;
    // Test files that share a process can leave state to each other.
    if (tests.has(actor)) return undefined;
    tests.set(actor, event[1]);
  }
  const testOf = (start: string): string | undefined => {
    let actor: string | undefined = start;
    for (let hops = 0; actor && hops <= parents.size; hops++, actor = parents.get(actor)) {
      // The outermost wins, for a test that starts a test runner of its own.
      if (tests.has(actor) && !tests.has(parents.get(actor) ?? '')) return tests.get(actor);
    }
    return undefined;
  };

  const runBy = new Map<string, (string | undefined)[]>();
  for (const [actor, type, path = ''] of lines) {
    if (type === 'evaluate') runBy.set(path, [...(runBy.get(path) ?? []), testOf(actor)]);
  }
  // A module that was transformed and that nobody was seen to run has some other user, whose imports are unknown.
  if (lines.some(([, type, path = '']) => type === 'subject' && !runBy.has(path))) return undefined;
  return {
    kind: 'tests',
    ownersOf([actor, type, path = '']) {
      const own = testOf(actor);
      const owners = own === undefined && type === 'subject' ? (runBy.get(path) ?? [own]) : [own];
      return owners.every((owner) => owner !== undefined) ? owners : undefined;
    },
  };
}
