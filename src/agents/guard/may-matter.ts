/** Something of this is in every command that a rule acts on, once its quotes are gone. */
const TRIGGERS = [
  // Expansions can spell anything.
  /[$`{]/,
  /no-veri|hook|husky|skip|overcommit|github_actions|uninstall|agentguard|trust/i,
  /\b(?:npm|pnpm|yarn|yarnpkg|bun|uv|poetry|pdm|pipenv|turbo)\b/,
  /\b(?:g?sed|perl|ruby|tee|sponge|apply)\b|patch|>(?!&\d| ?\/dev\/null)/,
  /\b(?:commit|am)\b/,
];

/** False for most commands, which then pass without the cost of loading the shell parser. */
export function mayMatter(command: string, cwd: string): boolean {
  const bare = command.replace(/\\\n|['"\\]/g, '');
  return /\.agentguard|\.git\b/i.test(cwd) || TRIGGERS.some((trigger) => trigger.test(bare));
}
