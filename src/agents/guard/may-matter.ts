import { managersAt, NODE, PYTHON } from './managers.ts';
import type { GuardContext } from './tool-call.ts';

/** Something of this is in every command that a rule, other than the package manager's, acts on, once its quotes are gone. */
const TRIGGERS = [
  // Expansions can spell anything.
  /[$`{]/,
  /no-veri|hook|husky|skip|overcommit|github_actions|uninstall|agentguard|trust/i,
  /\b(?:g?sed|perl|ruby|tee|sponge|apply)\b|patch|>(?!&\d| ?\/dev\/null)/,
  /\b(?:commit|am|turbo)\b/,
];
const CHANGES_FOLDER = /\b(?:cd|pushd|popd)\b|-C\b|--(?:prefix|dir|cwd|chdir|project)/;

/** False for most commands, which then pass without the cost of loading the shell parser. */
export function mayMatter(command: string, { repo, cwd }: GuardContext): boolean {
  const bare = command.replace(/\\\n|['"\\]/g, '');
  if (/\.agentguard|\.git\b/i.test(cwd) || TRIGGERS.some((trigger) => trigger.test(bare))) return true;
  const words = new Set(bare.replaceAll('yarnpkg', 'yarn').split(/\W+/));
  return [NODE, PYTHON].some((family) => {
    const named = Object.keys(family).filter((name) => words.has(name));
    if (named.length === 0) return false;
    const inUse = managersAt(repo, cwd, family) ?? named;
    return CHANGES_FOLDER.test(bare) || named.some((name) => !inUse.includes(name));
  });
}
