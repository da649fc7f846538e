# shellcheck shell=bash
# Where things are, and how the scripts talk. Sourced by every script.

# shellcheck disable=SC2034  # Used by the scripts that source this file.
ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
CACHE=${XDG_CACHE_HOME:-$HOME/.cache}/topickeeper

# Progress goes to standard error, which leaves standard output for results.
say() { printf '%s\n' "$*" >&2; }

step() { printf '\n==> %s\n' "$*" >&2; }

die() {
  say "error: $*"
  exit 1
}

# copy_working_tree FOLDER: copies the files that git knows or would add, as they are now.
copy_working_tree() {
  (cd "$ROOT" && git ls-files -z --cached --others --exclude-standard | xargs -0 cp --parents -t "$1")
}

# logged FILE COMMAND...: shows the end of the command's output only if it fails.
logged() {
  local status
  # Not `COMMAND || die`, which would turn `set -e` off inside a function.
  set +e
  (set -e && "${@:2}") >"$1" 2>&1
  status=$?
  set -e
  ((status == 0)) || die "$2 failed:"$'\n'"$(tail -n 40 "$1")"
}

project_version() { sed -n 's/^project(topickeeper VERSION \([0-9.]*\) .*/\1/p' "$ROOT/CMakeLists.txt"; }
