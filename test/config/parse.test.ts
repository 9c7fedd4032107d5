import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseConfig } from '../../src/config/parse.ts';
import { describeError, Problem } from '../../src/system/problem.ts';

const parse = (text: string) => parseConfig({ file: 'config.yml', text });

function refusalOf(text: string) {
  try {
    parse(text);
  } catch (error) {
    expect(error).toBeInstanceOf(Problem);
    return describeError(error);
  }
  return undefined;
}

test('an empty file, comments and a section with nothing in it are no config', () => {
  for (const text of ['', '# nothing\r\n', 'steps:\n  # lint: { run: true }\n']) expect(parse(text)).toEqual({});
});

test.each([
  ['steps:\n  lint: { skipp: slow }\n', 'config.yml:2:11: unknown key "steps.lint.skipp". Did you mean "skip"?'],
  ['Docs: [a]\n', 'Did you mean "docs"?'],
  ['steps:\n  lint: { skip: true }\n', 'config.yml:2:11: steps.lint.skip must be the reason'],
  ['steps:\n  lint: { run: true, skip: slow }\n', 'both run and skip'],
  ['docs: docs/**\n', 'docs must be a list'],
  ['docs: [a]\ndocs: [b]\n', 'config.yml:2:1: broken YAML'],
  ['docs: &a [*a]\n', 'aliases'],
  ['d\0o\0c\0s\0', 'not UTF-8'],
])('%j is refused with its cause', (text, message) => {
  expect(refusalOf(text)).toContain(message);
});

test('a billion laughs are refused', () => {
  const levels = Array.from({ length: 12 }, (_, at) => `l${at + 1}: &l${at + 1} [${Array(9).fill(`*l${at}`)}]`);
  expect(refusalOf(['l0: &l0 x', ...levels].join('\n'))).toContain('aliases');
});

test('any data is accepted or refused with a place', () => {
  const data = fc.dictionary(
    fc.constantFrom('steps', 'docs', 'env', 'gate', 'guard', 'todos', 'scopes', 'x'),
    fc.jsonValue(),
  );
  const property = fc.property(data, (value) => {
    expect(refusalOf(JSON.stringify(value)) ?? 'config.yml:1:1').toMatch(/^config\.yml:\d+:\d+/);
  });
  fc.assert(property, { seed: 4, numRuns: 300 });
});
