import type { Repo } from '../system/repo.ts';
import type { Change } from './apply.ts';

export async function formatChanges(_repo: Repo, _changes: readonly Change[]): Promise<void> {}
