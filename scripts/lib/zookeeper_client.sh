# shellcheck shell=bash
# Debian's ZooKeeper C client has neither TLS nor SASL. This builds Debian's source with both, and
# with the changes in zookeeper_client/. Needs common.sh and install.sh.
#
# The library needs OpenSSL. SASL runs in topickeeper, so a static program must include the
# DIGEST-MD5 module of Cyrus SASL.

ZOOKEEPER_CHANGES=$ROOT/scripts/lib/zookeeper_client

os_release() { sed -n "s/^$1=//p" /etc/os-release; }

# fetch_zookeeper ARCHITECTURE: leaves Debian's patched source in ./source, and its development
# package in ./package. It has package lists of its own, so the machine's are left as they are.
fetch_zookeeper() {
  local suite mirror
  suite=$(os_release VERSION_CODENAME)
  # shellcheck disable=SC2016  # apt expands $(REPO_URI).
  local mirrors=(apt-get indextargets --format '$(REPO_URI)' "Label: Debian" "Codename: $suite")
  [[ -n $("${mirrors[@]}") ]] || as_root apt-get -qq update
  mirror=$("${mirrors[@]}" | sed -n 1p)
  [[ -n $mirror ]] || die "apt knows no mirror of Debian $suite"
  printf '%s\n' {deb,deb-src}" [arch=$1] $mirror $suite main" >sources.list
  mkdir -p lists/partial
  local apt=(apt-get -qq -o "Dir::Etc::SourceList=$PWD/sources.list" -o Dir::Etc::SourceParts=-
    -o "Dir::State::Lists=$PWD/lists" -o Dir::State::Status=/dev/null -o "Dir::Cache=$PWD"
    -o "APT::Architecture=$1" -o "APT::Architectures=$1" -o "APT::Sandbox::User=$(id -un)")
  "${apt[@]}" update --error-on=any
  "${apt[@]}" source --download-only zookeeper
  "${apt[@]}" download libzookeeper-mt-dev
  dpkg-source --no-check --extract zookeeper_*.dsc source >/dev/null # apt has verified it.
  dpkg --extract libzookeeper-mt-dev_*.deb package
}

# build_zookeeper_client PREFIX: makes lib/libzookeeper_mt.a, include/zookeeper/ and the licence in
# share/doc/zookeeper/. Give the prefix to CMake as ZOOKEEPER_PREFIX. CC may be a cross compiler,
# and CFLAGS are added.
build_zookeeper_client() (
  set -e
  local prefix work cc flags version
  prefix=$(realpath --canonicalize-missing "$1")
  read -ra cc <<<"${CC:-gcc}"
  read -ra flags <<<"${CFLAGS:-}"
  need_packages gcc dpkg-dev patch libssl-dev libsasl2-dev
  step "Building ZooKeeper's C client with TLS and SASL"
  work=$(mktemp -d)
  trap 'rm -rf "$work"' EXIT
  cd "$work" || exit
  fetch_zookeeper "$(dpkg-architecture --host-type "$("${cc[@]}" -dumpmachine)" --query DEB_HOST_ARCH 2>/dev/null)" >&2

  cd source/zookeeper-client/zookeeper-client-c || exit
  patch --quiet --strip=1 --fuzz=0 <"$ZOOKEEPER_CHANGES/hooks.patch"
  cat "$ZOOKEEPER_CHANGES"/{security,reply_check}.c >>src/zookeeper.c
  # Java generates the message codecs, so they are taken from the binary package, of one version.
  ar x "$work"/package/usr/lib/*/libzookeeper_mt.a libzkmt_la-zookeeper.jute.o
  mkdir -p "$prefix"/{lib,include/zookeeper,share/doc/zookeeper}
  cp include/*.h "$work/package/usr/include/zookeeper/zookeeper.jute.h" \
    "$ZOOKEEPER_CHANGES/zookeeper_security.h" "$prefix/include/zookeeper"
  cp LICENSE NOTICE.txt "$prefix/share/doc/zookeeper"

  # Linux has every feature that the client's own build looks for.
  version=$(sed -n 's/^project(zookeeper VERSION \(.*\))/\1/p' CMakeLists.txt)
  sed -e 's/^#cmakedefine/#define/' -e "s/\${PROJECT_VERSION}/$version/" \
    -e 's/[$]{[a-zA-Z_]*}/zookeeper/' cmake_config.h.in >src/config.h
  # OpenSSL 3 has no FIPS_mode, which ZooKeeper 3.8 calls for a log line.
  "${cc[@]}" -c -O2 -fPIC -w -fstack-protector-strong -D_GNU_SOURCE -DTHREADED -DHAVE_OPENSSL_H \
    -DHAVE_CYRUS_SASL_H '-DFIPS_mode()=0' "${flags[@]}" -Isrc -I"$prefix/include" \
    -I"$prefix/include/zookeeper" \
    src/{zookeeper,mt_adaptor,addrvec,recordio,zk_hashtable,zk_log}.c src/hashtable/*.c ||
    die "could not build ZooKeeper's C client"
  "$("${cc[@]}" -print-prog-name=ar)" rcs libzookeeper_mt.a ./*.o
  cp libzookeeper_mt.a "$prefix/lib"
)

# Prints the prefix of a client for this machine, which is built once. Elsewhere than on Debian it
# prints nothing, and CMake takes the system's client.
zookeeper_client_prefix() {
  local prefix
  [[ $(os_release ID) == debian ]] || return 0
  prefix=$CACHE/zookeeper-client-$({
    cat "$ZOOKEEPER_CHANGES.sh" "$ZOOKEEPER_CHANGES"/*
    dpkg-query --show libzookeeper-mt-dev
  } | cksum | cut -d ' ' -f 1)
  [[ -e $prefix/lib/libzookeeper_mt.a ]] || build_zookeeper_client "$prefix"
  echo "$prefix"
}
