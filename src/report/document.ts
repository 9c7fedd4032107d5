import { inline } from '../system/text.ts';
import { inGitHubActions } from './annotation.ts';

/** GitHub Actions obeys such text in a log. Anywhere else an agent may read it, and needs it as it is. */
export function withoutWorkflowCommands(text: string): string {
  return inGitHubActions() ? text.replace(/^([^\S\n]*):(?=:)/gm, '$1: ').replaceAll('##[', '## [') : text;
}

/** A document with its lines and tabs, and with nothing that a terminal would obey. */
export function documentText(text: string): string {
  return text.trimEnd().replace(/[^\n\t]+/g, inline);
}
