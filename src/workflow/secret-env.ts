import { asMapping, asText, type Value } from './value.ts';

const SECRET = /\$\{\{[^}]*\b(secrets[.[]|github\.token\b)/;

/** The variables that hold a secret on CI, once an `env:` is laid over the `inherited` ones. */
export function withSecretEnv(inherited: readonly string[], written: Value | undefined): string[] {
  const env = asMapping(written);
  const isSecret = (text: string): boolean =>
    SECRET.test(text) || [...text.matchAll(/\benv\.(\w+)/g)].some(([, name = '']) => inherited.includes(name));
  return [
    ...inherited.filter((name) => !Object.hasOwn(env, name)),
    ...Object.keys(env).filter((name) => isSecret(asText(env[name]))),
  ];
}
