import { type Pass, updateRecord } from '../record/store.ts';
import { takeLock } from '../system/lock.ts';
import type { Repo } from '../system/repo.ts';

/** Makes full passes of scoped ones, once a full run has relied on them. */
export async function adoptPasses(repo: Repo, scoped: readonly Pass[], signal?: AbortSignal): Promise<void> {
  const release = await takeLock(repo, 'lock', { signal }).catch((error) =>
    signal?.aborted ? undefined : Promise.reject(error),
  );
  if (!release) return;
  try {
    updateRecord(repo, ({ passes }) => {
      for (const pass of Object.values(passes)) {
        if (scoped.some(({ context, seen }) => context === pass?.context && seen === pass.seen)) delete pass.scoped;
      }
    });
  } finally {
    release();
  }
}
