# shellcheck shell=bash
# What the scripts share: the package lists, installing them, and building. Source it.

set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

library_packages=(libtbb-dev libxxhash-dev libhwy-dev libfmt-dev libtomlplusplus-dev libzstd-dev)
command_packages=(libmimalloc-dev libcli11-dev nlohmann-json3-dev libspng-dev libwebp-dev)
product_packages=(g++ cmake ninja-build pkg-config "${library_packages[@]}" "${command_packages[@]}")
test_packages=("${product_packages[@]}" libgtest-dev libgmock-dev librapidcheck-dev libbenchmark-dev
  libopenmpi-dev openmpi-bin)
lint_packages=(clang-format-19 clang-tidy-19 shellcheck)
export test_packages lint_packages

say() { printf '%s\n' "$*" >&2; }

fail() {
  say "$*"
  exit 1
}

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# Installs those of the given Debian packages that are missing. Other systems get the list.
need() {
  if ! command -v apt-get >/dev/null; then
    say "This is not Debian or Ubuntu. If the build fails, install what matches: $*"
    return
  fi
  local package missing=()
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  ((EUID == 0)) || command -v sudo >/dev/null || fail "Ask an administrator to run: apt-get install ${missing[*]}"
  say "Installing ${missing[*]}"
  as_root apt-get -qq update >&2
  as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends "${missing[@]}" \
    </dev/null >/dev/null
}

# configure PRESET [CMAKE_OPTION...]
configure() { cmake -S "$root" --log-level=WARNING --preset "$@" >/dev/null; }

# build FOLDER [TARGET...]. Standard output is kept for results.
build() { ninja -C "$1" -j "$(nproc)" "${@:2}" >&2; }
