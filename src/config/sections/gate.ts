import * as v from 'valibot';

export const gate = v.strictObject({});
