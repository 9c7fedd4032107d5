import * as v from 'valibot';

export const guard = v.strictObject({});
