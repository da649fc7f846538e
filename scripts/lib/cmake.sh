# shellcheck shell=bash
# Drives the CMake presets. Needs common.sh and install.sh.

# shellcheck source=zookeeper_client.sh
source "$ROOT/scripts/lib/zookeeper_client.sh"

# configure PRESET [CMAKE-OPTION...]
configure() {
  local werror=OFF zookeeper
  [[ ${CI:-} != true ]] || werror=ON
  zookeeper=$(zookeeper_client_prefix)
  (cd "$ROOT" && cmake --preset "$1" --log-level=WARNING "-DTOPICKEEPER_WERROR=$werror" \
    "-DZOOKEEPER_PREFIX=$zookeeper" "${@:2}") >&2
}

# build PRESET TARGET...
build() {
  (cd "$ROOT" && cmake --build --preset "$1" --parallel "$(nproc)" --target "${@:2}") >&2
}

# Lets a second clone reuse the first one's compiled files.
export CCACHE_BASEDIR=$ROOT CCACHE_NOHASHDIR=1
