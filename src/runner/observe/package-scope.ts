import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** For `--require`, Node reads the package.json nearest to its folder, and ends at once if it cannot use that. */
export function hasBrokenManifest(cwd: string): boolean {
  const manifest = join(cwd, 'package.json');
  if (!existsSync(manifest)) return dirname(cwd) !== cwd && hasBrokenManifest(dirname(cwd));
  try {
    const fields = JSON.parse(new TextDecoder().decode(readFileSync(manifest)));
    const isText = (value: unknown): boolean => value === undefined || typeof value === 'string';
    return typeof fields !== 'object' || Array.isArray(fields) || !isText(fields.name) || !isText(fields.type);
  } catch {
    return true;
  }
}
