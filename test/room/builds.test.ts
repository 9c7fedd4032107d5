import { spawnSync } from 'node:child_process';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { expectExit, expectNoHarm, MODES, roomRepo } from '../support/room.ts';

const hasCargo = spawnSync('cargo', ['--version']).status === 0;

describe.each(MODES)('$name', (mode) => {
  test('after a generator, git diff shows its changes and none of the uncommitted work', () => {
    const repo = roomRepo(mode, {
      checks: { generate: `fs.copyFileSync('src/a.txt', 'generated.txt');` },
      steps: ['npm run generate', 'git diff --exit-code'],
      files: { 'generated.txt': 'good\n', 'staged.txt': '', 'edited.txt': '', 'removed.txt': '' },
    });
    repo.write({ 'staged.txt': 'my work\n' });
    repo.git('add', '-A');
    repo.write({ 'edited.txt': 'my work\n', 'untracked.txt': 'my work\n' });
    repo.remove('removed.txt');
    expectExit(expectNoHarm(repo, repo.verify), 0);
    repo.write({ 'src/a.txt': 'new\n' });
    const { output } = expectExit(expectNoHarm(repo, repo.verify), 1);
    expect(output).toContain('+new');
    expect(output).not.toMatch(/my work|removed\.txt/);
    repo.write({ 'generated.txt': 'new\n' });
    expectExit(repo.verify(), 0);
    // The generator's pass is reused, and its output is again a change.
    repo.write({ 'generated.txt': 'by hand\n' });
    expectExit(repo.verify(), 1);
  });

  test.runIf(hasCargo)('Cargo compiles only what changed, and fails when that is broken', () => {
    const manifest = (name: string) => `[package]\nname = "${name}"\nversion = "0.1.0"\nedition = "2021"\n`;
    const app = (value: number) => `#[test]\nfn value() { assert_eq!(base::VALUE, ${value}); }\n`;
    const repo = roomRepo(mode, {
      steps: ['cargo test --lib'],
      ignore: ['target'],
      files: {
        'Cargo.toml': `${manifest('app')}[dependencies]\nbase = { path = "base" }\n`,
        'src/lib.rs': app(1),
        'base/Cargo.toml': manifest('base'),
        'base/src/lib.rs': 'pub const VALUE: u8 = 1;\n',
      },
    });
    repo.env.RUSTUP_HOME = process.env.RUSTUP_HOME ?? join(homedir(), '.rustup');
    expectExit(repo.run('cargo', ['generate-lockfile', '--offline']), 0);
    const compiled = (code: number) => {
      const [{ log }] = expectExit(repo.verify('--json'), code).json().steps;
      return repo.read(log).match(/(?<=Compiling\S* )\w+/g);
    };
    expect(compiled(0)).toEqual(['base', 'app']);
    repo.write({ 'src/lib.rs': app(2) });
    expect(compiled(1)).toEqual(['app']);
    repo.write({ 'base/src/lib.rs': 'pub const VALUE: u8 = 2;\n' });
    expect(compiled(0)).toEqual(['base', 'app']);
    // A return to committed content is a change too.
    repo.git('checkout', 'base');
    expect(compiled(1)).toEqual(['base', 'app']);
    expect(repo.exists('target')).toBe(false);
  });
});
