import type { ReviewPlan } from '../review/plan.ts';
import { count, inline } from '../system/text.ts';
import type { Colors } from './text.ts';

export function formatReviewPlan({ files, reviews, rules }: ReviewPlan, colors: Colors): string {
  if (reviews.length === 0)
    return 'Nothing has changed, so there is nothing to review. To compare with another commit, pass --base.';
  return [
    `${count(reviews.length, 'review')} for ${count(files.length, 'changed file')}.\n${rules.join('\n')}`,
    ...reviews.map(({ id, reason, brief }) => `${colors.bold(inline(`==> ${id}: ${reason}`))}\n${brief}`),
  ].join('\n\n');
}
