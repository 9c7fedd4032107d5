/** Every string in `value`, however deep. */
export function stringsIn(value: unknown): string[] {
  return typeof value === 'string' ? [value] : Object.values(value ?? {}).flatMap(stringsIn);
}

export function isManifest(path: string): boolean {
  return /(?:^|\/)(?:package\.json|project\.json|Cargo\.toml|go\.mod|pyproject\.toml)$/.test(path);
}
