export const LAUNCHERS: readonly [name: string, why: string][] = [
  ['lefthook', 'what the Git hooks call'],
  ['git', 'starts the checks'],
  ['branch-guard', 'protects the default branch'],
  ['locate.sh', 'finds the installed package'],
];
