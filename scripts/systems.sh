# shellcheck shell=bash
# Other systems to build and run in. Source it after common.sh.

# What is downloaded, and built from it, stays outside the tree.
cache=${XDG_CACHE_HOME:-$HOME/.cache}/loam
export cache

# copy_tree FOLDER copies the working tree without what was built.
copy_tree() {
  mkdir -p "$1"
  tar -C "${root:?}" --exclude=./.git --exclude='./build*' --exclude=./dist -cf - . | tar -C "$1" -xf -
}

discard() { as_root rm -rf --one-file-system "$@"; }

# make_debian_13 FOLDER makes a bare one, which reaches and trusts the servers that this machine does.
make_debian_13() {
  need debootstrap ca-certificates
  local mirror
  as_root apt-get -qq update >&2
  # shellcheck disable=SC2016 # apt expands it.
  mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' | sed -n 1p)
  [[ -n $mirror ]] || fail "This machine's apt has no Debian mirror to take Debian 13 from."
  discard "$1"
  mkdir -p "$(dirname "$1")"
  as_root debootstrap --variant=minbase trixie "$1" "$mirror" >/dev/null
  as_root cp /etc/hosts /etc/ssl/certs/ca-certificates.crt "$1/etc/"
}

# copy_tree_into SYSTEM puts it at /loam.
copy_tree_into() {
  discard "$1-tree"
  copy_tree "$1-tree"
  as_root mv "$1-tree" "$1/loam"
}

# inside SYSTEM SCRIPT runs it there. The mounts are this process's alone, and end with it.
inside() {
  # shellcheck disable=SC2016 # The inner shell expands it.
  as_root unshare --mount bash -ec 'for tree in dev proc sys; do mount --rbind "/$tree" "$0/$tree"; done
    env -i PATH=/usr/sbin:/usr/bin HOME=/root PIP_CERT=/etc/ca-certificates.crt chroot "$0" bash -ec "$1"' "$1" "$2"
}
