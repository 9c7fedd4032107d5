import type { LoadedSkill, SkillSummary } from '../skills/catalog.ts';
import { inline, shortList } from '../system/text.ts';
import { documentText, withoutWorkflowCommands } from './document.ts';

export function formatSkillList(skills: readonly SkillSummary[]): string {
  const lines = skills.map(({ name, description, triggers }) => {
    const when = triggers.length > 0 ? ` (triggers: ${triggers.join(', ')})` : '';
    return inline(`${name}: ${description.replace(/\s+/g, ' ').slice(0, 1024)}${when}`);
  });
  return withoutWorkflowCommands(lines.join('\n')) || 'No skill matches.';
}

export function formatSkill(skill: LoadedSkill): string {
  const resources = skill.resources.length > 0 ? [`Resources: ${shortList(skill.resources, 200)}`] : [];
  const about = [formatSkillList([skill]), `Folder: ${inline(skill.folder)}`, ...resources];
  return withoutWorkflowCommands([...about, '', documentText(skill.body)].join('\n'));
}
