export { registerWithPi } from '../agents/clients/pi.ts';
