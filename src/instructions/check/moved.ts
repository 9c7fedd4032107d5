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
      return past?.removedIn ? { ...finding, message: `${finding.message}; ${past.removedIn.slice(0, 10)} removed it` } : finding;
    }
    const suggestion = (from ? posix.relative(`/${from}`, `/${place}`) : place) + (index.isFolder(place) ? '/' : '');
    const hint = renamed ? `it moved to ${suggestion}` : `did you mean ${suggestion}?`;
    return { ...finding, message: `${finding.message}; ${hint}`, suggestion };
  });
}

/** The one file of this name, or of a few, the one that shares the most folders with the old path. */
function namesake(path: string, index: FileIndex): string | undefined {
  const name = posix.basename(path);
  const others = index.named(name).filter((other) => name.includes('.') === index.files.has(other));
  if (others.length > 4 || /^(index|mod|main|lib|readme|skill|agents|package)\./i.test(name)) return undefined;
  const folders = new Set(path.split('/'));
  const shared = (other: string): number => other.split('/').filter((part) => folders.has(part)).length;
  const [best, second] = others.toSorted((a, b) => shared(b) - shared(a));
  return best && (!second || shared(best) > shared(second)) ? best : undefined;
}
