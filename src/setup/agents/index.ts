export type { ClientName } from '../../agents/events.ts';
export { agentFindings } from './findings.ts';
export { detectAgents, parseAgentList, unwireAgents, usedAgents, wireAgents, wiredAgents } from './wire.ts';
