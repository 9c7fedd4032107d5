import { posix } from 'node:path';
import type { Service } from '../workflow/model.ts';
import { type Draft, scriptsOf } from './draft.ts';

/** For each family of database images: words that betray its use in a command or in `env`, and its client libraries. */
const DATABASES: [image: RegExp, mention: RegExp, client: RegExp][] = [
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

const DATABASE_NAME = /postgres|mysql|mariadb|redis|valkey|mongo/g;
const STARTS = /^uses: |\b(start|up|docker run|redis-server|mongod)\b/;
const WRITES_SETTINGS = /(\bcp +\S+|>) *\S*(\.env|ormconfig\.json|database\.yml)\s*$/m;
const COMPOSE_FILES = ['compose.yaml', 'compose.yml', 'docker-compose.yaml', 'docker-compose.yml'];

type Read = (path: string) => string | undefined;

/** The databases that a step which does not run here starts, or points the tests to. */
export function servicesStartedBy({ piece, visit, tasks }: Draft, read: Read): Service[] {
  const command = piece.command.toLowerCase();
  if (tasks.length > 0 || visit.ci.notRun) return [];
  const services = (names: readonly string[]): Service[] => names.map((name) => ({ name, image: name, ports: [] }));
  // Without CI's settings, the tests would take the developer's own, and so reach their database.
  if (WRITES_SETTINGS.test(command)) return services(['postgres', 'mysql', 'redis', 'mongo']);
  if (!STARTS.test(command)) return [];
  const composed = /docker[ -]compose/.test(command) ? COMPOSE_FILES.map(read).join('\n') : '';
  return services(command.match(DATABASE_NAME) ?? composed.match(DATABASE_NAME) ?? []);
}

/**
 * The one of `services` that a check would talk to. Here that address may be the developer's own database. Many jobs
 * declare a service that most of their checks never touch, so it takes some sign of use.
 */
export function serviceUsedBy({ visit, piece }: Draft, services: readonly Service[], read: Read): Service | undefined {
  if (['format', 'lint', 'typecheck', 'build'].includes(piece.kind)) return undefined;
  const { ci, input } = visit;
  const variables = (names: readonly string[]): string[] => names.map((name) => `${name}=${ci.env[name]}`);
  const ownText = [...scriptsOf(piece), ...variables(ci.type === 'run' ? ci.ownEnv : [])].join('\n').toLowerCase();
  const wholeText = [ownText, ...variables(Object.keys(ci.env))].join('\n').toLowerCase();
  const manifests = (): string => MANIFESTS.map((name) => read(posix.join(input?.cwd ?? '.', name))).join('\n');
  return services.find(({ name, image, ports }) => {
    const [, mention, client] = DATABASES.find(([family]) => family.test(image)) ?? [];
    // For a database, even the job's own variables are sign enough: a wrong guess there can lose data.
    const text = mention ? wholeText : ownText;
    const words = new Set(text.split(/[^a-z\d]+/));
    if ([name.toLowerCase(), ...ports].some((word) => words.has(word))) return true;
    if (mention?.test(text) || text.includes('${{ job.services')) return true;
    const program = posix.basename(image).replace(/[:@].*/, '');
    if (program && piece.command.includes(program.split('-')[0] ?? program)) return true;
    return piece.kind === 'test' && (client?.test(manifests()) ?? manifests().includes(program));
  });
}
