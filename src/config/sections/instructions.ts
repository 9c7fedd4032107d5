import * as v from 'valibot';
import { option, texts } from './common.ts';

export const instructions = v.strictObject({
  check: option(v.boolean(), 'Run `agentguard instructions check` as a step of `verify`.'),
  ignore: option(texts, 'Globs of instruction files and skills that the check leaves alone, such as test fixtures.'),
  review: option(
    v.strictObject({
      command: option(v.pipe(v.string(), v.nonEmpty('must not be empty')), 'A command that does the code review.'),
      shared: option(texts, 'Globs of shared code. A change to it also needs a blast-radius review.'),
    }),
    'What `agentguard review plan` asks for.',
  ),
});
