import { posix } from 'node:path';
import { entryOf } from '../../shell/options.ts';
import { inline } from '../../system/text.ts';
import type { RepoFile } from './tool-call.ts';

/** By the file's name in lower case: the command that brings it up to date. */
const LOCKFILES: Record<string, string> = {
  'package-lock.json': 'npm install',
  'npm-shrinkwrap.json': 'npm install',
  'pnpm-lock.yaml': 'pnpm install',
  'yarn.lock': 'yarn install',
  'bun.lock': 'bun install',
  'bun.lockb': 'bun install',
  'deno.lock': 'deno install',
  'cargo.lock': 'cargo check',
  'go.sum': 'go mod tidy',
  'go.work.sum': 'go work sync',
  'uv.lock': 'uv lock',
  'poetry.lock': 'poetry lock',
  'pdm.lock': 'pdm lock',
  'pipfile.lock': 'pipenv lock',
  'pixi.lock': 'pixi lock',
  'gemfile.lock': 'bundle install',
  'composer.lock': 'composer update <package>',
  'mix.lock': 'mix deps.get',
  'pubspec.lock': 'dart pub get',
  'podfile.lock': 'pod install',
  'package.resolved': 'swift package resolve',
  'packages.lock.json': 'dotnet restore',
  'gradle.lockfile': 'gradle dependencies --write-locks',
  'flake.lock': 'nix flake lock',
  '.terraform.lock.hcl': 'terraform init',
};

export function lockfileReason({ path }: RepoFile): string | undefined {
  const command = entryOf(LOCKFILES, posix.basename(path).toLowerCase());
  return command && `${inline(path)} is a lockfile. Change the manifest instead, then run \`${command}\`.`;
}
