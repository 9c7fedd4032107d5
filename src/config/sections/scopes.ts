import * as v from 'valibot';
import { texts } from './common.ts';

const some = v.pipe(texts, v.nonEmpty('must list at least one'));

export const scopes = v.array(
  v.strictObject({
    paths: v.pipe(some, v.description('Globs or folders, from the root.')),
    steps: v.pipe(some, v.description('Ids of the steps that run whole when one of these paths changes.')),
  }),
);
