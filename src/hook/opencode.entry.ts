export { openCodeHooks } from '../agents/clients/opencode.ts';
