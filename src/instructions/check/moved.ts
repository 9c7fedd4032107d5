import { posix } from 'node:path';
import type { Finding } from '../../system/finding.ts';
import type { FileIndex } from './files.ts';
import { findRenames } from './history.ts';
import { inOtherCase, type Missing } from './paths.ts';

/** Adds to each finding where its path went, or when it was removed. */
export function explainMissing(missing: readonly Missing[], index: FileIndex): Finding[] {
  const renames = findRenames(
    index,
    missing.flatMap(({ past }) => past ?? []),
  );
  return missing.map(({ finding, path, past, from }) => {
    const renamed = renames.get(path);
    const place = renamed ?? inOtherCase(path, index) ?? namesake(path, index);
    if (place === undefined) {
      return past?.removedIn
        ? { ...finding, message: `${finding.message}; ${past.removedIn.slice(0, 10)} removed it` }
        : finding;
    }
    const suggestion = (from ? posix.relative(`/${from}`, `/${place}`) : place) + (index.isFolder(place) ? '/' : '');
    const hint = renamed ? `it moved to ${suggestion}` : `did you mean ${suggestion}?`;
    return { ...finding, message: `${finding.message}; ${hint}`, suggestion };
  });
}

/** The only file with the same name. */
function namesake(path: string, index: FileIndex): string | undefined {
  const name = posix.basename(path);
  const others = index.filesNamed(name);
  return others.length === 1 && !/^(index|mod|main|lib|readme|skill|agents|package)\./i.test(name)
    ? others[0]
    : undefined;
}
