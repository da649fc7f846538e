# shellcheck shell=bash
# Drives the CMake presets. Needs common.sh.

# configure PRESET [CMAKE-OPTION...]
configure() {
  local werror=OFF
  [[ ${CI:-} != true ]] || werror=ON
  (cd "$ROOT" && cmake --preset "$1" --log-level=WARNING "-DTOPICKEEPER_WERROR=$werror" "${@:2}") >&2
}

# build PRESET TARGET...
build() {
  (cd "$ROOT" && cmake --build --preset "$1" --parallel "$(nproc)" --target "${@:2}") >&2
}
