import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { addToConfig, removeFromConfig } from '../../src/setup/lefthook-config.ts';
import { Problem } from '../../src/system/problem.ts';

const add = (text: string) => addToConfig('lefthook.yml', text);
const remove = (text: string) => removeFromConfig('lefthook.yml', text);
const read = (text: string) => parse(text, { merge: true });
const jobNames = (text: string, hook: string) => read(text)[hook].jobs.map((job) => job.name);

test.each([
  '# only a comment\n',
  '# top\npre-commit: # why\n  parallel: true\n  commands:\n    lint:\n      run: eslint   {staged_files} # spaced\n\n# tail\n',
  'pre-push:\n    jobs:\n    -   name: a\n        run: |\n            one\n\n            two\n\n    # after\n    piped: true\ncolors: false\n',
  "---\npre-commit:\n  jobs:\n    - name: 'g'\n      group:\n        jobs:\n          - run: a\n            glob: ['*.js',\n              '*.ts']\n",
  'lefthook: bundle exec lefthook\nno_auto_install: false\n',
])('keeps every line of %j, and takes its own out again', (text) => {
  const added = add(text);
  const lines = added.split('\n');
  expect(text.split('\n').filter((line) => !lines.includes(line))).toEqual([]);
  for (const hook of ['pre-commit', 'commit-msg', 'pre-push']) expect(jobNames(added, hook).at(-1)).toBe('agentguard');
  expect(add(added)).toBe(added);
  expect(remove(added)).toBe(text);
});

test.each([
  '# kept\npre-commit: { jobs: [{ name: a, run: a }] }\n',
  '# kept\npre-commit: &both\n  jobs:\n    - { name: a, run: a }\npre-push: *both\npost-merge: *both\n',
  '# kept\npost-merge: &base\n  jobs:\n    - { name: a, run: a }\npre-commit:\n  <<: *base\n  piped: true\n',
  '# kept\npre-commit:\n  jobs: &jobs\n    - { name: a, run: a }\npre-push:\n  jobs: *jobs\n',
  '# kept\npre-commit:\n  jobs:\n    - { name: a, run: a }\npre-push:\ncommit-msg:\n  jobs:\n...\n',
])('keeps the meaning and the comments of %j', (text) => {
  const added = add(text);
  expect(added).toContain('# kept');
  expect(jobNames(added, 'pre-commit')).toEqual(['a', 'agentguard']);
  expect(read(added)['post-merge']).toEqual(read(text)['post-merge']);
  expect(read(remove(added))['pre-commit']).toEqual(read(text)['pre-commit']);
});

test('any config in any style comes back with the same meaning', () => {
  const job = fc.record({ name: fc.constantFrom('a', 'b'), run: fc.constantFrom('x', 'x\n\ny\n', '# {0}: "z"') });
  const hook = fc.record(
    { piped: fc.boolean(), jobs: fc.array(job, { minLength: 1, maxLength: 2 }), commands: fc.record({ c: job }) },
    { requiredKeys: ['piped'] },
  );
  const config = fc.record(
    { colors: fc.boolean(), 'pre-commit': hook, 'pre-push': hook },
    { requiredKeys: ['colors'] },
  );
  const style = fc.record({
    collectionStyle: fc.constantFrom('block', 'flow'),
    indent: fc.constantFrom(2, 4),
    indentSeq: fc.boolean(),
  });
  const property = fc.property(config, style, (data, options) => {
    const added = add(stringify(data, options));
    expect(jobNames(added, 'pre-push')).toContain('agentguard');
    expect(read(remove(added))).toEqual(data);
  });
  fc.assert(property, { seed: 4, numRuns: 150 });
});

test('any other text is edited or refused with a Problem', () => {
  const word = fc.constantFrom(
    'pre-commit:',
    'jobs:',
    '- ',
    '\n',
    '  ',
    '[',
    ']',
    '{',
    '}',
    '&a ',
    '*a',
    '|',
    '#',
    'x',
    '? ',
    '---',
  );
  const property = fc.property(fc.string({ unit: word }), (text) => {
    try {
      remove(add(text));
    } catch (error) {
      expect(error).toBeInstanceOf(Problem);
    }
  });
  fc.assert(property, { seed: 4, numRuns: 1000 });
});
