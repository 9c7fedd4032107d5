import { posix } from 'node:path';
import { programOf } from '../command.ts';
import { pathInRepository } from '../files.ts';
import { hasLetter, leadingOptions } from '../options.ts';
import { SHELLS } from '../wrappers.ts';
import type { Runner, Site } from './runner.ts';

export function readScript(
  { root, tree }: Site,
  cwd: string,
  word: string,
): { path: string; text: string } | undefined {
  const path = pathInRepository(root, cwd, word);
  const text = path === undefined ? undefined : tree.read(path);
  return text === undefined ? undefined : { path: posix.join(root, path ?? ''), text: text.replaceAll('\r\n', '\n') };
}

/** A shell script of the repository, called by its path or through `sh`. */
export const openScriptFile: Runner = (command, site) => {
  const throughShell = SHELLS.includes(programOf(command));
  const args = command.argv.slice(1);
  const parsed = leadingOptions(
    args,
    args.filter((word) => /^-[a-z]*o$/.test(word)),
  );
  const [word = '', ...rest] = throughShell ? parsed.operands : command.argv;
  const file = (throughShell ? !hasLetter(parsed, 'n') : word.includes('/'))
    ? readScript(site, command.cwd, word)
    : undefined;
  if (!file) return undefined;
  const isShell = file.text.startsWith('#!')
    ? /^#!.*\b(ba|da|z|k)?sh\b/.test(file.text)
    : /(\.(ba)?sh|\/[^./]+)$/.test(file.path);
  if (!throughShell && !isShell) return undefined;
  return {
    scripts: [{ name: posix.relative(site.root, file.path), text: file.text, cwd: command.cwd, argv: [word, ...rest] }],
  };
};
