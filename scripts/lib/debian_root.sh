# shellcheck shell=bash
# A minimal Debian in a folder, to check the project on. Needs common.sh, install.sh and root.

# make_debian_root SUITE FOLDER [MIRROR]    (default: the mirror that apt uses)
make_debian_root() {
  local suite=$1 folder=$2 mirror log
  ((EUID == 0)) || die "this needs root, for debootstrap and chroot"
  need_packages debootstrap
  # shellcheck disable=SC2016  # apt expands $(REPO_URI).
  mirror=${3:-$(apt-get indextargets --format '$(REPO_URI)' "Label: Debian" | sed -n 1p)}
  [[ -n $mirror ]] || die "apt knows no Debian mirror; give one as an argument"
  step "Making a minimal $suite"
  log=$(debootstrap --variant=minbase "$suite" "$folder" "$mirror" 2>&1) ||
    die "debootstrap failed: $(tail <<<"$log")"
  apt-config dump Acquire::http Acquire::https >"$folder/etc/apt/apt.conf.d/host"
}

# remove_with_mounts FOLDER: an interrupted debootstrap may leave mounts, which must not be emptied.
remove_with_mounts() {
  local mount
  while read -r mount; do
    [[ $mount != "$1"/* ]] || umount "$mount" || die "$mount is still mounted, so $1 is kept"
  done < <(findmnt --list --noheadings --output TARGET | sort --reverse)
  rm -rf --one-file-system "$1"
}
