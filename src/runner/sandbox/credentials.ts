import { homedir, userInfo } from 'node:os';
import { isAbsolute, join } from 'node:path';
import { attempt } from '../../system/attempt.ts';

const IN_HOME = [
  // Keys and keyrings
  '.ssh .gnupg .password-store .pki .local/share/keyrings .local/share/kwalletd .1password .vault-token',
  // Git hosts and databases
  '.netrc .git-credentials .pgpass .my.cnf',
  // Clouds and containers
  '.aws .azure .kube .docker .oci .fly .s3cfg .boto .pulumi/credentials.json .terraformrc',
  '.terraform.d/credentials.tfrc.json .local/share/com.vercel.cli .cache/huggingface/token',
  // Package registries
  '.npmrc .yarnrc.yml .pypirc .cargo/credentials .cargo/credentials.toml .gem/credentials .composer/auth.json',
  '.local/share/gem/credentials .m2/settings-security.xml',
  // Browsers and mail
  '.mozilla .thunderbird snap/firefox snap/chromium .var/app',
  // Agent clients
  '.claude.json .claude/.credentials.json .codex/auth.json .gemini/oauth_creds.json .gemini/.env .copilot',
  '.pi/agent/auth.json .local/share/opencode/auth.json',
].flatMap((line) => line.split(' '));

const IN_CONFIG = [
  'gh hub glab-cli git/credentials gcloud doctl op rclone sops netlify containers/auth.json helm/registry',
  'pnpm/auth.ini pypoetry/auth.toml composer/auth.json github-copilot cursor/auth.json',
  'google-chrome chromium microsoft-edge BraveSoftware vivaldi mozilla',
].flatMap((line) => line.split(' '));

const IN_LIBRARY = [
  'Keychains',
  'Cookies',
  'Safari',
  ...['Google/Chrome', 'Chromium', 'Microsoft Edge', 'BraveSoftware', 'Firefox', 'com.vercel.cli'].map(
    (name) => `Application Support/${name}`,
  ),
];

/** Variables that move credentials, and what to hide at the place that each names. */
const MOVED_BY: Record<string, readonly string[]> = {
  XDG_CONFIG_HOME: IN_CONFIG,
  CARGO_HOME: ['credentials', 'credentials.toml'],
  CLAUDE_CONFIG_DIR: ['.credentials.json'],
  CODEX_HOME: ['auth.json'],
  DOCKER_CONFIG: ['config.json'],
  GH_CONFIG_DIR: ['hosts.yml'],
  AWS_SHARED_CREDENTIALS_FILE: [''],
  GNUPGHOME: [''],
  GOOGLE_APPLICATION_CREDENTIALS: [''],
  KUBECONFIG: [''],
};

/** Where this user's credentials may be. The paths need not exist, and may be links. */
export function credentialPaths(env: NodeJS.ProcessEnv = process.env): string[] {
  const homes = new Set([attempt(homedir), attempt(() => userInfo().homedir)]);
  const under = (folder: string | undefined, paths: readonly string[]): string[] =>
    folder && isAbsolute(folder) ? paths.map((path) => join(folder, path)) : [];
  const inHome = [
    ...IN_HOME,
    ...IN_CONFIG.map((path) => `.config/${path}`),
    ...IN_LIBRARY.map((path) => `Library/${path}`),
  ];
  return [
    ...[...homes].flatMap((home) => under(home, inHome)),
    ...Object.entries(MOVED_BY).flatMap(
      ([name, paths]) => env[name]?.split(':').flatMap((at) => under(at, paths)) ?? [],
    ),
  ];
}
