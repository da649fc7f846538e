# shellcheck shell=bash
# A minimal Debian in a folder, to check the project on. Needs common.sh, install.sh and root.

# apt_mirror LABEL
# shellcheck disable=SC2016  # apt expands $(REPO_URI).
apt_mirror() { apt-get indextargets --format '$(REPO_URI)' "Label: $1" | sed -n 1p; }

# make_debian_root SUITE FOLDER [MIRROR [ARCHITECTURE]]    (default: the mirror that apt uses)
make_debian_root() {
  local suite=$1 folder=$2 mirror=${3:-$(apt_mirror Debian)} log
  ((EUID == 0)) || die "this needs root, for debootstrap and chroot"
  need_packages debootstrap
  [[ -n $mirror ]] || die "apt knows no Debian mirror; give one as an argument"
  step "Making a minimal $suite"
  log=$(debootstrap --variant=minbase ${4:+"--arch=$4"} "$suite" "$folder" "$mirror" 2>&1) ||
    die "debootstrap failed: $(tail <<<"$log")"
  apt-config dump Acquire::http Acquire::https >"$folder/etc/apt/apt.conf.d/host"
}

# need_debian_root SUITE FOLDER [ARCHITECTURE]: a root with security updates, which is made once.
need_debian_root() {
  local suite=$1 folder=$2 mirror security
  if [[ ! -e $folder.complete ]]; then
    mirror=$(apt_mirror Debian)
    security=$(apt_mirror Debian-Security)
    [[ -n $mirror && -n $security ]] || die "apt must know a mirror of Debian and of its security updates"
    remove_with_mounts "$folder"
    make_debian_root "$suite" "$folder" "$mirror" "${3:-}"
    printf 'deb %s main\n' "$mirror $suite" "$security $suite-security" >"$folder/etc/apt/sources.list"
    touch "$folder.complete"
  fi
  cp /etc/resolv.conf "$folder/etc"
}

# in_root FOLDER COMMAND...: its mounts and processes end with the command.
in_root() {
  unshare --mount --pid --kill-child --mount-proc "--root=$1" \
    env -i PATH=/usr/sbin:/usr/bin HOME=/root DEBIAN_FRONTEND=noninteractive "${@:2}"
}

# remove_with_mounts FOLDER: an interrupted debootstrap may leave mounts, which must not be emptied.
remove_with_mounts() {
  local mount
  while read -r mount; do
    [[ $mount != "$1"/* ]] || umount "$mount" || die "$mount is still mounted, so $1 is kept"
  done < <(findmnt --list --noheadings --output TARGET | sort --reverse)
  rm -rf --one-file-system "$1"
}
