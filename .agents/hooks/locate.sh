# Written by `agentguard init`. The launchers beside it source this file to find the installed package.
# It uses shell built-ins where it can, and never downloads anything.
# shellcheck shell=sh disable=SC2034,SC2016

is_agentguard() {
  [ -f "$1/dist/hook.cjs" ] && [ -f "$1/assets/hooks/locate.sh" ] && agentguard=$1
}

# In the folder's node_modules, or hoisted above it.
find_installed() {
  folder=$1
  until is_agentguard "$folder/node_modules/agentguard"; do
    [ "$folder" != "${folder%/*}" ] || return 1
    folder=${folder%/*}
  done
}

find_global() {
  program=$(command -v agentguard) || return 1
  is_agentguard "${program%/*}/../lib/node_modules/agentguard" ||
    is_agentguard "${program%/*}/node_modules/agentguard" ||
    { program=$(readlink -f "$program" 2>/dev/null) && is_agentguard "${program%/dist/*}"; }
}

# Sets $git_common to the Git folder that all worktrees of the repository at $1 share.
find_git_common() {
  git_common=$1/.git
  [ -d "$git_common" ] || git_common=$(git -C "$1" rev-parse --path-format=absolute --git-common-dir 2>/dev/null)
}

# The copy that last ran `init` in this clone, wherever it is installed.
find_remembered() {
  [ -f "$git_common/agentguard/package" ] && IFS= read -r folder <"$git_common/agentguard/package" &&
    is_agentguard "$folder"
}

# Sets $agentguard to the package's folder, for the worktree whose absolute root is $1.
find_agentguard() {
  agentguard=
  find_installed "$1" || is_agentguard "$1" ||
    { find_git_common "$1" && { find_installed "${git_common%/.git}" || find_remembered; }; } || find_global
}

# Succeeds when `node "$agentguard/dist/hook.cjs"` can run. Otherwise $missing says why not, and $mend what to do.
locate_agentguard() {
  missing='agentguard is not installed here (install the dependencies)'
  mend='npm install'
  [ ! -f "$1/package-lock.json" ] || mend='npm ci'
  [ ! -f "$1/yarn.lock" ] || mend='yarn install'
  [ ! -f "$1/pnpm-lock.yaml" ] || mend='pnpm install'
  [ ! -f "$1/bun.lock" ] && [ ! -f "$1/bun.lockb" ] || mend='bun install'
  mend="Run \`$mend\`, and push again."
  [ -f "$1/package.json" ] || mend='Install agentguard, run `agentguard init`, and push again.'
  find_agentguard "$1" || return 1
  missing='node is not on PATH'
  mend='Run `git push` in a terminal where `node --version` works, or install Node.'
  command -v node >/dev/null 2>&1
}
