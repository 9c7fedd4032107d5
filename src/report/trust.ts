import type { TrustRequest } from '../config/trust.ts';
import { inline } from '../system/text.ts';

export function formatRequest({ id, description }: TrustRequest, isApproved: boolean): string {
  const heading = `${inline(id)} (${isApproved ? 'approved' : 'needs approval'})`;
  return [heading, ...description.map((line) => `  ${inline(line)}`), ''].join('\n');
}
