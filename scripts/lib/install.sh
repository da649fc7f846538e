# shellcheck shell=bash
# Installs what a script needs, when it is missing. Needs common.sh.

has_command() { command -v "$1" >/dev/null; }

has_apt() { has_command apt-get && has_command dpkg-query; }

has_package() { [[ $(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null) == installed ]]; }

# sudo may be installed and still refuse this user.
can_be_root() { ((EUID == 0)) || { has_command sudo && sudo true; }; }

as_root() {
  if ((EUID == 0)); then
    "$@"
  else
    can_be_root || die "please run as root, then try again: $*"
    sudo "$@"
  fi
}

install_packages() {
  has_apt || die "please install your system's equivalent of these Debian packages: $*"
  can_be_root || die "please run as root, then try again: apt-get update && apt-get install $*"
  local apt=(as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
  step "Installing $*"
  "${apt[@]}" update >&2
  "${apt[@]}" install -y --no-install-recommends "$@" >&2
}

# Without dpkg there is no telling what is installed, so name the packages and carry on.
need_packages() {
  if ! has_apt; then
    say "note: this needs your system's equivalent of these Debian packages: $*"
    return
  fi
  local package missing=()
  for package in "$@"; do
    has_package "$package" || missing+=("$package")
  done
  ((${#missing[@]} == 0)) || install_packages "${missing[@]}"
}

# need_command COMMAND PACKAGE...
need_command() { has_command "$1" || install_packages "${@:2}"; }

need_build_packages() {
  need_packages g++ cmake ninja-build ccache pkg-config libyaml-cpp-dev libzookeeper-mt-dev \
    nlohmann-json3-dev libfmt-dev libcli11-dev libexpected-dev libcurl4-openssl-dev libssl-dev \
    libmicrohttpd-dev prometheus-cpp-dev libspdlog-dev libre2-dev libmimalloc-dev libsasl2-dev libsasl2-modules \
    libasio-dev librdkafka-dev zlib1g-dev libsnappy-dev liblz4-dev libzstd-dev libutfcpp-dev git \
    libkrb5-dev libsasl2-modules-gssapi-mit
}

need_test_packages() {
  need_build_packages
  need_packages libgtest-dev libgmock-dev librapidcheck-dev mold
}

# Puts the tools of requirements-dev.txt first on PATH. Each set of pins has its own environment.
need_python_tools() {
  local requirements=$ROOT/requirements-dev.txt venv
  venv=$CACHE/venv-$(cksum <"$requirements" | cut -d ' ' -f 1)
  if [[ ! -e $venv/complete ]]; then
    python3 -c 'import ensurepip' 2>/dev/null || install_packages python3 python3-venv
    step "Installing the Python tools"
    python3 -m venv --clear "$venv"
    "$venv/bin/pip" install --quiet --disable-pip-version-check -r "$requirements" >&2
    touch "$venv/complete"
  fi
  PATH=$venv/bin:$PATH
}

# need_conda_tools PACKAGE...: puts programs from conda-forge first on PATH. Each set of packages
# has its own environment.
need_conda_tools() {
  local prefix
  prefix=$CACHE/conda-$(cksum <<<"$*" | cut -d ' ' -f 1)
  if [[ ! -e $prefix/complete ]]; then
    has_command micromamba || die "please install micromamba, which fetches these from conda-forge: $*"
    step "Installing $*"
    rm -rf "$prefix"
    micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "$@" >&2
    touch "$prefix/complete"
  fi
  PATH=$prefix/bin:$PATH
}

# unpack_packages FOLDER PACKAGE...: gives a server's programs without starting its service.
unpack_packages() {
  local folder=$1 file
  shift
  has_apt || die "please install your system's equivalent of these Debian packages: $*"
  step "Unpacking $*"
  mkdir -p "$folder"
  (
    cd "$folder" || exit
    # Only stale package lists need root.
    apt-get -qq download "$@" || { as_root apt-get -qq update && apt-get -qq download "$@"; }
    for file in *.deb; do dpkg -x "$file" .; done
    rm ./*.deb
  ) >&2
}

# Debian has promtool only in the package of the server, which would start if it were installed.
need_promtool() {
  local folder=$CACHE/promtool
  PATH=$PATH:$folder/usr/bin
  has_command promtool || unpack_packages "$folder" prometheus
}

# Installed, these would start a KDC and write /etc/krb5.conf. Only their libraries are installed.
need_kerberos() {
  local folder=$CACHE/kerberos
  PATH=$PATH:$folder/usr/bin:$folder/usr/sbin
  need_packages libkadm5srv-mit12 libss2 libverto1
  { has_command krb5kdc && has_command kadmin.local && has_command kinit; } ||
    unpack_packages "$folder" krb5-kdc krb5-admin-server krb5-user
}
