// Tells a tool reading the files that it works on from the same tool reading its config, by who asks.
// A tool that renames these functions only loses its per-file passes.
import type { PathEvent } from '../trace.ts';

interface Caller {
  /** Matches the program that the process runs. */
  program: RegExp;
  file: RegExp;
  functionName?: string;
  event: 'read' | 'list';
  role: PathEvent;
}

const CALLERS: Caller[] = [
  { program: /prettier/, file: /\/prettier\/internal\//, functionName: 'formatFiles', event: 'read', role: 'subject' },
  { program: /prettier/, file: /\/prettier\/index\.mjs$/, event: 'list', role: 'scan' },
  { program: /vitest/, file: /\/vite\/dist\/node\//, functionName: 'loadAndTransform', event: 'read', role: 'subject' },
];
const candidates = CALLERS.filter(({ program }) => program.test(process.argv[1] ?? ''));
const OWN_FOLDER = import.meta.dirname;

export function callerRole(event: 'read' | 'list', path: string): PathEvent {
  if (!candidates.some((caller) => caller.event === event) || path.includes('/node_modules/')) return event;
  const site = callSites().find((frame) => {
    const file = frame.getFileName();
    return file && !file.startsWith('node:') && !file.startsWith(OWN_FOLDER);
  });
  const found = candidates.find(
    (caller) =>
      caller.event === event &&
      caller.file.test(site?.getFileName() ?? '') &&
      (!caller.functionName || caller.functionName === site?.getFunctionName()),
  );
  return found?.role ?? event;
}

function callSites(): NodeJS.CallSite[] {
  const { prepareStackTrace, stackTraceLimit } = Error;
  Object.assign(Error, { prepareStackTrace: (_: Error, sites: NodeJS.CallSite[]) => sites, stackTraceLimit: 16 });
  try {
    return new Error().stack as unknown as NodeJS.CallSite[];
  } finally {
    Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  }
}
