import * as v from 'valibot';

export const skills = v.strictObject({});
