import { list } from '../../shell/options.ts';
import type { Catalogue, Tool } from '../tool.ts';
import {
  BENCHMARK,
  BUILD,
  CHECK,
  DEPLOY,
  each,
  fixesWith,
  formatsUnless,
  formatsWith,
  GENERATE,
  GLUE,
  INSTALL,
  LINT,
  ONLINE,
  PUBLISH,
  REWRITE,
  SERVE,
  TEST,
  UPLOAD,
  unsafe,
} from './entries.ts';

const INFRASTRUCTURE: Tool = {
  ...DEPLOY,
  takesPaths: true,
  commands: { fmt: formatsUnless('-check --check'), version: GLUE },
};

/** Tools of no one language, and programs that act on the machine or on a service. */
export const GENERAL: Catalogue = {
  ...each(
    'shellcheck actionlint hadolint yamllint vale checkmake tflint kubeconform cppcheck luacheck selene xmllint mdl proselint',
    LINT,
  ),
  zizmor: fixesWith('lint', '--fix'),
  ...each('typos codespell', fixesWith('lint', '--write-changes -w')),
  shfmt: formatsWith('-w --write', '-d --diff -l'),
  stylua: formatsUnless('--check -c'),
  yamlfmt: formatsUnless('-lint --lint -dry'),
  'clang-format': { kind: 'format', fixOptions: ['-i'], checkWith: ['--dry-run', '--Werror'] },
  'ast-grep': { aliases: ['@ast-grep/cli'], fixOptions: ['-U', '--update-all'], commands: { 'scan test': LINT } },
  buf: {
    commands: {
      'lint build': LINT,
      format: formatsWith('-w --write', '--exit-code -d --diff'),
      breaking: { ...CHECK, history: true },
      generate: GENERATE,
      push: PUBLISH,
    },
  },
  reuse: { commands: { lint: LINT } },
  ...each('committed gitlint gitleaks', { ...LINT, history: true }),
  ...each('bats shellspec busted prove', TEST),
  ctest: {
    ...TEST,
    unsafeOptions: Object.fromEntries(
      list('-D --dashboard -S --script').map((name) => [name, 'may report to a service']),
    ),
  },
  rumdl: { commands: { check: fixesWith('lint', '--fix'), fmt: formatsUnless('--check') } },
  ...each('lychee trivy grype osv-scanner snyk htmlproofer', ONLINE),
  semgrep: { ...ONLINE, takesPaths: true, commands: { ci: UPLOAD } },
  hugo: { ...BUILD, commands: { build: {}, 'server serve': SERVE, deploy: DEPLOY } },
  helm: { ...DEPLOY, takesPaths: true, commands: { 'lint template': LINT } },
  ...each('terraform tofu', INFRASTRUCTURE),
  zig: { commands: { fmt: formatsUnless('--check'), test: TEST } },
  swift: { commands: { build: BUILD, test: TEST } },
  mix: {
    commands: {
      test: TEST,
      format: formatsUnless('--check-formatted'),
      'credo dialyzer': LINT,
      compile: BUILD,
      'deps.get local.hex local.rebar': INSTALL,
    },
  },
  ...each('dart flutter', { commands: { analyze: LINT, test: TEST, pub: INSTALL } }),

  ...each(
    `apt apt-get aptitude add-apt-repository apt-key dpkg yum dnf apk pacman zypper snap brew port choco winget scoop nix-env
    asdf mise luarocks cpanm opam vcpkg conan sdkmanager update-alternatives xcode-select locale-gen ldconfig`,
    INSTALL,
  ),
  ...each('curl wget aria2c', { kind: 'setup', does: 'uses the network' }),
  ...each(
    `sudo doas su systemctl service sysctl mount umount swapon swapoff modprobe iptables ufw useradd usermod chown chgrp
    launchctl defaults security crontab dd mkfs reboot shutdown kill pkill killall ssh-add ssh-agent ssh-keygen ssh-keyscan gpg`,
    unsafe('changes this machine'),
  ),
  ...each('docker docker-compose podman buildah nerdctl kind minikube k3d vagrant', {
    ...unsafe('runs or changes containers'),
    serves: true,
  }),
  ...each(
    'gh hub aws gcloud gsutil az kubectl flyctl heroku pulumi ansible-playbook ssh scp sftp cosign',
    unsafe('acts on a remote service'),
  ),
  ...each('psql mysql mongosh mongo redis-cli createdb dropdb sqlcmd pg_ctl', unsafe('acts on a database')),
  ...each(
    'codecov codecovcli coveralls goveralls php-coveralls cc-test-reporter sonar-scanner reviewdog datadog-ci codeql',
    UPLOAD,
  ),
  hyperfine: BENCHMARK,
  patch: { ...REWRITE, taints: true, outputOptions: list('-d --directory') },
  rsync: { kind: 'unknown', does: 'may copy to another machine' },
};
