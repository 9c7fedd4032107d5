import { execFileSync } from 'node:child_process';
import { copyFileSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, posix, relative, sep } from 'node:path';

const FOLDER = 'dist/types';

/** The library's types. The config's type is derived by valibot, which users do not install, so its types come along. */
export function writeDeclarations() {
  rmSync(FOLDER, { recursive: true, force: true });
  const flags = ['--noEmit', 'false', '--declaration', '--emitDeclarationOnly', '--outDir', FOLDER];
  execFileSync(process.execPath, ['node_modules/typescript/bin/tsc', '-p', '.', ...flags], { stdio: 'inherit' });
  for (const name of readdirSync(FOLDER, { recursive: true }).filter((path) => path.endsWith('.d.ts'))) {
    const file = join(FOLDER, name);
    const toTop = relative(dirname(file), FOLDER).replaceAll(sep, posix.sep) || '.';
    writeFileSync(file, readFileSync(file, 'utf8').replace(/(['"])valibot\1/g, `'${toTop}/valibot.mjs'`));
  }
  copyFileSync('node_modules/valibot/dist/index.d.mts', join(FOLDER, 'valibot.d.mts'));
}
