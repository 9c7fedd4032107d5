import * as v from 'valibot';
import { option, text, texts } from './common.ts';

const step = v.strictObject({
  run: option(v.literal(true, 'must be true; to leave a step out, write skip: <reason>'), 'Run this step here.'),
  skip: option(v.pipe(v.string('must be the reason, as text'), v.nonEmpty('needs a reason')), 'Why it does not run.'),
  inputs: option(texts, 'Globs of the only files that this step reads.'),
  after: option(texts, 'Ids of the steps whose output this step needs.'),
  hook: option(v.picklist(['pre-commit', 'pre-push', 'none']), 'The Git hook that runs this step.'),
  when: option(texts, 'Its Git hook runs this step only when a file that matches one of these globs changed.'),
});

export const steps = v.record(text, step);
