// Any config file as a flat list of keys and values. A config that is a program is read as text, never run.
import { nameOf } from '../../system/paths.ts';
import { LANGUAGES } from './languages.ts';

export interface Setting {
  /** Without list positions, so that reordering changes nothing. */
  path: string[];
  value: string;
}

const DEEPEST = 40;

/** `undefined` for a broken file, about which nothing can be said. */
export async function readSettings(file: string, text: string): Promise<Setting[] | undefined> {
  const name = nameOf(file).replace(/\.dist$/, '');
  try {
    if (name.endsWith('ignore'))
      return (text.match(/^[^#!\s].*/gm) ?? []).map((value) => ({ path: ['ignore'], value }));
    if (name.endsWith('.toml')) return flatten((await import('smol-toml')).parse(text), []);
    if (/\.(?:ya?ml|neon)$/.test(name)) {
      const { parseYamlFile } = await import('../../config/yaml-file.ts');
      // NEON is YAML with tabs and %parameters%.
      const yaml = name.endsWith('.neon') ? text.replaceAll('\t', '  ').replace(/%(\w+)%/g, '$1') : text;
      return flatten(parseYamlFile(file, yaml).data, []);
    }
    if (name.endsWith('.xml')) return xmlSettings(text);
    if (/\.rb$|^\.simplecov$/.test(name)) return simplecovSettings(text);
    return /\.(?:ini|cfg)$|coveragerc|flake8|pylintrc/.test(name) ? iniSettings(text) : literalSettings(text);
  } catch {
    return undefined;
  }
}

function flatten(data: unknown, path: string[]): Setting[] {
  if (Array.isArray(data)) return data.flatMap((item) => flatten(item, path));
  if (typeof data !== 'object' || data === null) return [{ path, value: String(data) }];
  return Object.entries(data).flatMap(([key, value]) => flatten(value, [...path, key]));
}

/** The literals of JSON or JavaScript, each under the keys of the objects around it. */
function literalSettings(text: string): Setting[] {
  const tokens = new RegExp(String.raw`${LANGUAGES.javascript.lexer.source}|-?[\w$][\w$.]*|[{}[\](),:;]`, 'gm');
  const words = [...text.matchAll(tokens)].filter(([, comment]) => !comment).map(([word]) => word);
  const settings: Setting[] = [];
  const keys: (string | undefined)[] = [undefined];
  for (const [index, word] of words.entries()) {
    const value = word.replace(/^(['"`])([\s\S]*)\1$/, '$2');
    if (/^[{[(]$/.test(word)) keys.push(undefined);
    else if (/^[}\])]$/.test(word)) keys.length = Math.max(keys.length - 1, 1);
    else if (word === ',' || word === ';') keys[keys.length - 1] = undefined;
    else if (words[index + 1] === ':') keys[keys.length - 1] = value;
    else if (value !== word || /^(?:-?\d[\d.]*|true|false)$/.test(word)) {
      settings.push({ path: keys.filter((key) => key !== undefined), value });
    }
    if (keys.length > DEEPEST) throw new Error('nested too deeply');
  }
  if (keys.length > 1) throw new Error('a bracket is left open');
  return settings;
}

function iniSettings(text: string): Setting[] {
  let path = ['', ''];
  return text.split('\n').flatMap((raw) => {
    const line = raw.replace(/(?:^|\s)[#;].*/, '');
    const section = /^\[(.*)\]/.exec(line)?.[1];
    const [, key, rest = line] = /^([\w.-]+) *[=:](.*)/.exec(line) ?? [];
    path = [section ?? path[0] ?? '', key ?? path[1] ?? ''];
    const values = section === undefined ? rest.split(',').map((value) => value.trim()) : [];
    return values.filter(Boolean).map((value) => ({ path, value }));
  });
}

function xmlSettings(text: string): Setting[] {
  const settings: Setting[] = [];
  const open: string[] = [];
  const elements = text
    .replace(/<!--[^>]*(?:>(?<!-->)[^>]*)*>?/g, '')
    .matchAll(/<(\/?)([\w:]+)([^<>]{0,4000})>([^<]*)/g);
  for (const [, closes, tag = '', attributes = '', content = ''] of elements) {
    if (closes) {
      open.pop();
      continue;
    }
    const path = [...open.slice(-DEEPEST), tag];
    for (const [, key = '', value = ''] of attributes.matchAll(/\s(\w+)=["']([^"']*)/g)) {
      settings.push({ path: [...path, key], value });
    }
    if (content.trim()) settings.push({ path, value: content.trim() });
    if (!attributes.endsWith('/')) open.push(tag);
  }
  return settings;
}

function simplecovSettings(text: string): Setting[] {
  const calls = text.matchAll(
    /^[ \t]*(?:SimpleCov\.)?(minimum_coverage\w*|maximum_coverage_drop|add_filter)\b([^#\n]*)/gm,
  );
  return [...calls].flatMap(([, key = '', args = '']) =>
    Array.from(args.matchAll(/(?:\b(\w+): *)?(?:(\d[\d.]*)|["']([^"']+)["'])/g), ([, part, number, word]) => ({
      path: part && part !== 'line' ? [key, part] : [key],
      value: number ?? word ?? '',
    })),
  );
}
