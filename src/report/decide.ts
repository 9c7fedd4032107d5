import { CONFIG_FILE } from '../config/load.ts';

interface Decidable {
  id: string;
  approvable?: boolean;
}

/** A YAML key that stays text: `1e3` or `null` would not. */
function yamlKey(id: string): string {
  return /^\d|^(null|true|false)$/.test(id) ? `"${id}"` : id;
}

/** The lines under `steps:` in the config, one of which decides an undecided step. */
export function configChoices({ id, approvable }: Decidable): string[] {
  return [...(approvable ? [`${yamlKey(id)}: { run: true }`] : []), `${yamlKey(id)}: { skip: <reason> }`];
}

/** One sentence that says how to decide an undecided step. */
export function configLine(step: Decidable): string {
  const choices = configChoices(step).map((choice) => `\`${choice}\``);
  return `Under steps: in ${CONFIG_FILE}, add ${choices.join(' or ')}.`;
}
