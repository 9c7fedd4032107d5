export function checkScripts(..._: unknown[]): never[] {
  return [];
}
