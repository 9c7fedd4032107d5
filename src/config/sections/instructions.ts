import * as v from 'valibot';

export const instructions = v.strictObject({});
