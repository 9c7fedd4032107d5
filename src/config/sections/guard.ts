import * as v from 'valibot';
import { option, texts } from './common.ts';

const rule = (description: string): ReturnType<typeof option<v.BooleanSchema<undefined>>> =>
  option(v.boolean(), `${description} On by default.`);

export const guard = v.strictObject({
  enabled: option(v.boolean(), 'false turns every rule off.'),
  hookBypass: rule('Refuse commands that skip or disable the Git hooks.'),
  stateFolder: rule('Refuse writes to .agentguard/.'),
  trust: rule('Refuse `agentguard trust`, which is for the user to run.'),
  packageManager: rule("Refuse installs and scripts with another package manager than the repository's."),
  lockfiles: rule('Refuse direct edits to lockfiles.'),
  releaseFiles: rule('Refuse direct edits to files that a release tool owns.'),
  buildOutput: rule('Refuse direct edits to build output.'),
  generatedFiles: rule('Refuse direct edits to generated files.'),
  generatedBlocks: rule('Refuse edits inside generated blocks of Markdown files.'),
  turboLogs: rule('Add --output-logs=errors-only to a plain turbo run.'),
  generated: option(texts, 'Globs of more files that are generated.'),
  editable: option(texts, 'Globs of files that may be edited although a rule would refuse it.'),
});
