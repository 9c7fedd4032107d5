import * as v from 'valibot';
import { option, texts } from './common.ts';

export const skills = v.strictObject({
  dirs: option(texts, 'More folders of skills, from the root of the repository. Earlier ones win.'),
  maxSize: option(
    v.pipe(v.number(), v.integer('must be a whole number'), v.minValue(1, 'must be at least 1')),
    "Bytes at which a skill's body is cut. The default is 65536.",
  ),
  allowMCP: option(v.boolean(), 'Let a skill start the servers in its mcp.json, once `agentguard trust` approved it.'),
});
