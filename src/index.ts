export { configJsonSchema } from './config/json-schema.ts';
export * from './library/checks.ts';
export * from './library/guard.ts';
export * from './library/instructions.ts';
export * from './library/plan.ts';
export { Problem } from './system/problem.ts';
