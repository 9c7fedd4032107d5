import * as v from 'valibot';
import { texts } from './common.ts';

export const scopes = v.array(v.strictObject({ paths: texts, steps: texts }));
