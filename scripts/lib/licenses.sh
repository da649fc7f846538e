# shellcheck shell=bash
# The licences of what is linked into the static program. Runs in the build root. Needs common.sh
# and static_libraries.sh.

# linked_packages MAP: the Debian packages whose archives gave the linker an object.
linked_packages() {
  grep -oE '^/(usr|lib)/[^ (]+\.a\(' "$1" | tr -d '(' | sort -u | xargs realpath |
    xargs dpkg-query --search | sed 's/: .*//' | sort -u
}

# license_section TITLE FILE...
license_section() {
  printf '\n\n======== %s ========\n\n' "$1"
  cat "${@:2}"
}

# write_licenses MAP HEADER-ONLY-PACKAGE...
write_licenses() {
  local name packages file
  packages=$(linked_packages "$1")
  cat <<END
topickeeper is licensed under Apache-2.0. Its static program also contains the libraries below.

glibc, libmicrohttpd and libkeyutils are under the LGPL. Their sources are in
topickeeper-$(project_version)-lgpl-sources.tar, among the files of this release. You may change them,
and link topickeeper with your versions: its source is open, and "Relinking" in docs/installing.md
says how.

Each text below covers a whole source package, including programs that are not linked in.
END
  for name in "${STATIC_SOURCES[@]}"; do
    license_section "$name $(<"$PREFIX/sources/$name/version")" "$PREFIX/sources/$name/copyright"
  done
  license_section "ZooKeeper C client, changed by scripts/lib/zookeeper_client/" "$PREFIX"/share/doc/zookeeper/*
  for name in $packages "${@:2}"; do
    # shellcheck disable=SC2016  # dpkg-query expands these.
    license_section "$(dpkg-query --show --showformat '${source:Package} ${source:Version} (${Package})' "$name")" \
      "/usr/share/doc/${name%:*}/copyright"
  done
  for file in /usr/share/common-licenses/{Apache-2.0,BSD,GPL-2,GPL-3,LGPL-2,LGPL-2.1,LGPL-3}; do
    license_section "$file" "$file"
  done
}

# archive_lgpl_sources FILE
archive_lgpl_sources() (
  folder=$(mktemp -d)
  trap 'rm -rf "$folder"' EXIT
  cd "$folder" || exit
  apt-get source --download-only --only-source glibc keyutils libmicrohttpd
  tar --create --file "$1" -- *
)
