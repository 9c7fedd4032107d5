import { judgeScript } from '../../src/registry/judge/judge-script.ts';

const IGNORED = /(^|\/)(dist|coverage|node_modules|\.venv|\.env)(\/|$)|\.log$/;

/** A repository held in memory, at `/repo`. Objects are saved as JSON. */
export function memoryRepo(given = {}) {
  const all = { 'src/a.ts': '', 'README.md': '', ...given };
  const files = new Map(
    Object.entries(all).map(([path, content]) => [
      path,
      typeof content === 'string' ? content : JSON.stringify(content),
    ]),
  );
  return { root: '/repo', tree: { files, read: (path) => files.get(path) }, isIgnored: (path) => IGNORED.test(path) };
}

export function judge(script, files = {}, input = {}) {
  return judgeScript({ script, shell: ['bash', '-e', '{0}'], cwd: '.', env: {}, ...input }, memoryRepo(files));
}

export function scripts(table, manifest = {}) {
  return { 'package.json': { name: 'app', version: '1.2.3', scripts: table, ...manifest } };
}
