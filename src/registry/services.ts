import { posix } from 'node:path';
import type { Service } from '../workflow/model.ts';
import { type Draft, scriptsOf } from './draft.ts';

/** For each family of images: words that betray its use in a command or in `env`, and its client libraries. */
const FAMILIES: [image: RegExp, mention: RegExp, client: RegExp][] = [
  [
    /postg|timescale|cockroach/,
    /postgres|\bpsql|\bpg[a-z]*[_=]|database_url/,
    /["'](pg|postgres)["']|psycopg|asyncpg|pgx|lib\/pq/,
  ],
  [/mysql|mariadb/, /mysql|mariadb|database_url/, /mysql|mariadb/],
  [/redis|valkey/, /redis|valkey/, /redis|valkey/],
  [/mongo/, /mongo/, /mongo/],
];

const MANIFESTS = [
  'package.json',
  'pyproject.toml',
  'requirements.txt',
  'go.mod',
  'Cargo.toml',
  'Gemfile',
  'composer.json',
];

/**
 * The service of its job that a check would talk to. Here that address may be the developer's own database. Many jobs
 * declare a service that most of their checks never touch, so it takes some sign of use.
 */
export function serviceUsedBy(
  { visit, piece }: Draft,
  read: (path: string) => string | undefined,
): Service | undefined {
  const exercisesCode = piece.kind === 'test' || piece.kind === 'check' || piece.kind === 'unknown';

  const env = exercisesCode ? Object.entries(visit.ci.env).map((pair) => pair.join('=')) : [];
  const text = [...scriptsOf(piece), ...env].join('\n').toLowerCase();
  const words = new Set(text.split(/[^\w-]+/));
  const manifests = (): string => MANIFESTS.map((name) => read(posix.join(visit.input?.cwd ?? '.', name))).join('\n');
  return visit.job.services.find(({ name, image, ports }) => {
    const [, mention, client] = FAMILIES.find(([family]) => family.test(image)) ?? [];
    const byPort = ports.some((port) => words.has(port)) || /\$\{\{ job\.services/.test(text);
    if (exercisesCode && (words.has(name.toLowerCase()) || byPort || mention?.test(text))) return true;
    return piece.kind === 'test' && client?.test(manifests());
  });
}
