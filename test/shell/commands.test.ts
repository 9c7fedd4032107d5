import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { readable, ShellLimit } from '../../src/shell/command.ts';
import { commandsOf } from '../../src/shell/commands.ts';
import { shellJoin } from '../../src/system/quote.ts';

const lines = (script, options = {}) =>
  commandsOf(script, options)
    .commands.filter(({ argv }) => argv.length > 0)
    .map(({ argv }) => readable(argv.join(' ')));

describe('the commands of a script', () => {
  test.each([
    ['a "b c" \'d\' e\\ f', ['a b c d e f']],
    ['a | b && c || d; e &', ['a', 'b', 'c', 'd', 'e']],
    ['echo "$(a)" `b` <(c) $((1 + $(d))) ${x:-$(e)}', ['a', 'b', 'c', 'd', 'e', 'echo … … … … …']],
    ["cat <<E\n$(a)\nE\ncat <<'E'\n$(b)\nE", ['a', 'cat', 'cat']],
    ['f() { a "$1"; }; g() { b; }; f x', ['a x']],
    ['f() { "$@"; }; f a b', ['a b']],
    ['for x in 1 2; do a $x; done', ['a 1', 'a 2']],
    ['X="a b"; $X c', ['a b c']],
    ['X=(a "b c"); X+=(d); "${X[@]}"', ['a b c d']],
    ['P=; if b; then P=bin/; fi; ${P}a', ['b', 'bin/a', 'a']],
    ['if [ a = b ]; then x; elif [[ ab == a* ]]; then y; else z; fi', ['[ a = b ]', 'y']],
    ['case linux in win*) a;; lin*|mac) b;; *) c;; esac', ['b']],
    ['case $OS in win*) a;; *) c;; esac', ['a', 'c']],
    ["trap 'a' EXIT; eval 'b c'", ['a', 'b c']],
    ['F=a/b.ts; x ${F%.ts} ${F##*/} {c,d}.js', ['x a/b b.ts c.js d.js']],
    ['env A=1 timeout -s KILL 5 nice -n 1 npx -y a@2 b', ['a b']],
    ['uv run --group dev python -m coverage run -m pytest -x', ['pytest -x']],
    ['bundle exec cross-env A=1 c8 -r text xvfb-run -a a', ['a']],
    ['bash -euo pipefail -c \'a "$1"\' _ b', ['a b']],
    ['sh <<E\na\nE', ['a']],
    ['b | xargs -I{} a {} c', ['b', 'a … c']],
    ['find . -name x -exec a {} \\; -delete', ['find . -name x -delete', 'a …']],
    ['x ${v/$(a)/$(b)} ${v:$(c)} ${v[$(d)]}; ((n = $(e)))', ['a', 'b', 'c', 'd', 'x … … …', 'e']],
    ['command -v a', ['command -v a']],
  ])('%s', (script, expected) => {
    expect(lines(script)).toEqual(expected);
  });

  test('each has its folder, variables, redirects and wrappers', () => {
    const { commands } = commandsOf('export A=1; (cd x); cd y; { B=2 sudo env C=3 a; } >>out 2>&1', { cwd: '/r' });
    expect(commands.at(-1)).toMatchObject({
      argv: ['a'],
      cwd: '/r/y',
      env: { A: '1', B: '2', C: '3' },
      redirects: [{ mode: 'append', target: 'out' }],
      wrappers: [['sudo'], ['env', 'C=3']],
    });
  });

  test('a script finds its own folder', () => {
    const { commands } = commandsOf('cd "$(cd "$(dirname "$0")/.." && pwd)"; a', { cwd: '/', argv: ['/r/bin/x'] });
    expect(commands.at(-1).cwd).toBe('/r');
  });

  test('a syntax error is reported, and endless work is refused', () => {
    expect(commandsOf('if a; then').errors).not.toEqual([]);
    const doubling = Array.from({ length: 25 }, (_, n) => `f${n}() { f${n + 1}; f${n + 1}; }`).join('\n');
    expect(() => commandsOf(`${doubling}\nf0`)).toThrow(ShellLimit);
    expect(lines('f() { a; f; }; f')).toEqual(['a', 'a']);
  });

  test('words are split as bash splits them', () => {
    const word = fc.constantFrom(
      'a',
      '"b c"',
      "'$V'",
      '$V',
      '"$V"',
      'x$V"y"',
      '$E',
      '"$E"',
      '${E:-d e}',
      '"${A[@]}"',
      '\\ ',
      '${V#p}',
    );
    const prefix = 'V="p q"; E=; A=(1 "2 3"); printf "[%s]" _';
    const scripts = fc
      .sample(fc.array(word, { maxLength: 5 }), { seed: 1, numRuns: 200 })
      .map((words) => `${prefix} ${words.join(' ')} _`);
    const real = execFileSync('bash', ['-c', scripts.join('; echo\n')], { encoding: 'utf8' }).split('\n');
    const ours = scripts.map((script) =>
      commandsOf(script)
        .commands.at(-1)
        .argv.slice(2)
        .map((arg) => `[${arg}]`)
        .join(''),
    );
    expect(ours).toEqual(real);
  });

  test('quoted words come back as they were', () => {
    fc.assert(
      fc.property(fc.array(fc.string()), (args) => {
        expect(commandsOf(shellJoin(['a', ...args])).commands.map(({ argv }) => argv)).toEqual([['a', ...args]]);
      }),
      { seed: 2 },
    );
  });
});
