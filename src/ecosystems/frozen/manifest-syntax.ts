import { posix } from 'node:path';
import { type ParseError, parse } from 'jsonc-parser';
import type { Files } from '../../shell/files.ts';
import { attempt } from '../../system/attempt.ts';
import { foldersUpFrom } from '../../system/paths.ts';
import { memberFolders } from './members.ts';
import type { Install, Refusal } from './types.ts';

/** The first `package.json` that the call reads and that is not JSON. Bun takes comments and trailing commas. */
export function brokenManifest({ manager, folder, onMismatch }: Install, files: Files): Refusal | undefined {
  if (manager !== 'npm' && manager !== 'pnpm' && manager !== 'yarn' && manager !== 'bun') return undefined;
  const own = foldersUpFrom(folder).find((dir) => files.files.has(posix.join(dir, 'package.json')));
  if (own === undefined) return undefined;
  const members = onMismatch === 'ignores' ? [] : (attempt(() => memberFolders(files, own, manager)) ?? []);
  for (const dir of [own, ...members]) {
    const file = posix.join(dir, 'package.json');
    const text = files.read(file);
    if (text === undefined || attempt(() => JSON.parse(text)) !== undefined) continue;
    const errors: ParseError[] = [];
    const isLenient = manager === 'bun';
    parse(text, errors, { allowTrailingComma: isLenient, disallowComments: !isLenient });
    if (isLenient && errors.length === 0) continue;
    const before = text.slice(0, errors[0]?.offset ?? 0);
    const hasComma = /,\s*$/.test(before) && /[}\]]/.test(text.charAt(before.length));
    const lines = (hasComma ? before.trimEnd().slice(0, -1) : before).split('\n');
    return {
      place: { file, line: lines.length, column: (lines.at(-1)?.length ?? 0) + 1 },
      cause: 'it is not valid JSON',
      next: hasComma ? 'Remove the trailing comma.' : 'Mend the syntax there.',
    };
  }
  return undefined;
}
