import * as v from 'valibot';
import { option } from './common.ts';

export const gate = v.strictObject({
  enabled: option(v.boolean(), 'Whether an agent is sent back to verify its changes. On by default.'),
  run: option(
    v.picklist(['never', 'changed', 'full']),
    'Run the checks at turn end and feed failures back. Needs `agentguard trust`. The default is never.',
  ),
});
