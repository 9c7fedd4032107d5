// Turns one of esbuild's ES module chunks into CommonJS that starts quickly. A hook loads 30 to 60 of them.
import { transform } from 'esbuild';

/** Programs, which share their chunks with no other entry in their process. */
const PROGRAMS = ['cli.cjs', 'hook.cjs'];

/** Loads chunks without Node's search for them, which takes longer than compiling a small one. */
function chunkLoader(require, folder) {
  const loaded = new Map();
  return function load(name) {
    if (!name.startsWith('./')) return require(name);
    if (loaded.has(name)) return loaded.get(name).exports;
    const [module, filename] = [{ exports: {} }, folder + name.slice(1)];
    loaded.set(name, module);
    const source = require('node:fs').readFileSync(filename, 'utf8');
    const parameters = ['require', 'module', '__dirname', '__filename'];
    require('node:vm').compileFunction(source, parameters, { filename })(load, module, folder, filename);
    return module.exports;
  };
}

/** One object of getters, in place of the helpers that esbuild would copy into every chunk to build it. */
function withPlainExports(text) {
  return text.replace(/^export \{([^}]*)\};(?=\s*(?:\/\*[\s\S]*)?$(?![\s\S]))/m, (_, list) => {
    const names = list.split(',').map((item) => item.trim().split(' as '));
    const getters = names.map(([local, exported = local]) => `get ${exported}() { return ${local}; }`);
    return `module.exports = { __esModule: true, ${getters.join(', ')} };`;
  });
}

export async function toCommonJs(name, text) {
  const { code } = await transform(name.startsWith('chunk-') ? withPlainExports(text) : text, {
    format: 'cjs',
    platform: 'node',
    target: 'node20',
    supported: { 'dynamic-import': false },
    define: { 'import.meta.dirname': '__dirname', 'import.meta.filename': '__filename' },
    banner: PROGRAMS.includes(name) ? `require = (${chunkLoader})(require, __dirname);` : '',
    minifyWhitespace: true,
    minifySyntax: true,
    legalComments: 'none',
  });
  return code;
}
