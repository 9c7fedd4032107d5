import * as v from 'valibot';
import { option, texts } from './sections/common.ts';
import { gate } from './sections/gate.ts';
import { guard } from './sections/guard.ts';
import { instructions } from './sections/instructions.ts';
import { scopes } from './sections/scopes.ts';
import { skills } from './sections/skills.ts';
import { steps } from './sections/steps.ts';
import { todos } from './sections/todos.ts';

/** Holds no defaults: a repository without config gets `{}` and never loads the validator. */
export const configSchema = v.strictObject({
  $schema: v.optional(v.string()),
  steps: option(steps, 'Decisions about single steps, by the ids that `agentguard plan` shows.'),
  docs: option(texts, 'Globs of files that no check but a formatter reads.'),
  env: option(v.strictObject({ pass: v.optional(texts) }), 'Variables of your environment that steps may see.'),
  keep: option(texts, 'Globs of ignored files that steps need. The room has no other ignored file.'),
  sandbox: option(v.boolean(), 'With false, steps run in the room without the sandbox.'),
  blindSpots: option(texts, 'What no local check covers. Printed after every pass.'),
  protectedBranches: option(texts, 'Globs of the branches that refuse commits and pushes. An empty list means none.'),
  scopes: option(scopes, 'Extra rules for scoped checks: these paths need these steps.'),
  gate: option(gate, 'The end-of-turn gate for coding agents.'),
  guard: option(guard, 'The before-tool guard for coding agents.'),
  instructions: option(instructions, 'The check of agent instructions.'),
  skills: option(skills, 'Where skills come from and what they may start.'),
  todos: option(todos, 'Todo continuation.'),
});

export type Config = v.InferOutput<typeof configSchema>;
