// What pi loads when agentguard is named in its `packages` setting.
import { createRequire } from 'node:module';

export default (pi) => createRequire(import.meta.url)('../../dist/pi.cjs').registerWithPi(pi);
