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
    const place = renamed ?? inOtherCase(path, index) ?? namesake(path, past !== undefined, index);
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

/** The only file with the same name. For a path that never existed, it must be in the same top folder. */
function namesake(path: string, onceExisted: boolean, index: FileIndex): string | undefined {
  const name = posix.basename(path);
  const [only, another] = index.filesNamed(name);
  if (!only || another || /^(index|mod|main|lib|readme|skill|agents|package)\./i.test(name)) return undefined;
  return onceExisted || !path.includes('/') || only.split('/')[0] === path.split('/')[0] ? only : undefined;
}
