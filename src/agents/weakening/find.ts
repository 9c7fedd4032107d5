import type { Tree } from '../../tree/tree.ts';
import type { Weakening } from './weakening.ts';

export async function findWeakening(_before: Tree, _after: Tree): Promise<Weakening[]> {
  return [];
}
