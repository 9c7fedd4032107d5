import * as v from 'valibot';

export const todos = v.strictObject({});
