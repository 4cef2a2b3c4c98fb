# shellcheck shell=bash
# What the scripts share: the package lists, installing them, and building. Source it.

set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

library_packages=(libtbb-dev libxxhash-dev libhwy-dev libfmt-dev libtomlplusplus-dev libzstd-dev
  nlohmann-json3-dev libpng-dev)
command_packages=(libmimalloc-dev libcli11-dev libwebp-dev libmicrohttpd-dev)
product_packages=(g++ cmake ninja-build pkg-config "${library_packages[@]}" "${command_packages[@]}")
test_packages=("${product_packages[@]}" libgtest-dev libgmock-dev librapidcheck-dev libbenchmark-dev
  libopenmpi-dev openmpi-bin python3-dev python3-venv)
lint_packages=(clang-format-19 clang-tidy-22 shellcheck)
python_test_packages=(nanobind numpy pytest pandas matplotlib pettingzoo playwright)
export test_packages lint_packages python_test_packages

say() { printf '%s\n' "$*" >&2; }

fail() {
  say "$*"
  exit 1
}

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# Whether the environment of environment.yml is active. It then supplies everything that Loam is built from.
in_conda() { [[ -n ${CONDA_PREFIX-} && -d $CONDA_PREFIX/include/hwy && -d $CONDA_PREFIX/include/toml++ ]]; }

without_apt="Or take everything from conda-forge, which needs no root:
  micromamba create -f $(printf %q "$root/environment.yml") && micromamba activate loam"

# Installs those of the given Debian packages that are missing. Other systems get the list.
need() {
  local package missing=() unknown=()
  for package; do
    if in_conda && [[ " ${test_packages[*]} " == *" $package "* ]]; then continue; fi
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  if ! command -v apt-get >/dev/null; then
    say "This system has no apt. If the build fails, install what matches: ${missing[*]}"$'\n'"$without_apt"
    return
  fi
  say "Installing ${missing[*]}"
  as_root true || fail "Ask an administrator to run: apt-get install ${missing[*]}"$'\n'"$without_apt"
  as_root apt-get -qq update >&2
  for package in "${missing[@]}"; do
    [[ $(LC_ALL=C apt-cache policy "$package") == *"Candidate: "[0-9]* ]] || unknown+=("$package")
  done
  ((${#unknown[@]} == 0)) || fail "This system's apt does not have: ${unknown[*]}"$'\n'"Use a newer system. $without_apt"
  as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends "${missing[@]}" \
    </dev/null >/dev/null
}

# CMake would keep the compiler and libraries that it found first, so the folder notes where they came from.
toolchain() { if in_conda; then echo "$CONDA_PREFIX"; else echo system; fi; }
is_configured() { [[ -f $1/build.ninja && $(cat "$1/toolchain" 2>/dev/null) == "$(toolchain)" ]]; }

# from_pypi PACKAGE... puts them into the project's own virtual environment, which is made anew for another Python.
venv=$root/build/venv
from_pypi() {
  local package python missing=()
  python=$(python3 -c 'import sys; print(sys.base_prefix, sys.version)')
  if ! grep -qsFx "$python" "$venv/installed"; then
    python3 -m venv --clear "$venv"
    echo "$python" >"$venv/installed"
  fi
  for package; do grep -qFx "$package" "$venv/installed" || missing+=("$package"); done
  ((${#missing[@]} > 0)) || return 0
  say "Installing ${missing[*]} into $venv"
  "$venv/bin/pip" install --quiet --disable-pip-version-check --no-compile "${missing[@]}" >&2
  printf '%s\n' "${missing[@]}" >>"$venv/installed"
}
with_python=(-DLOAM_PYTHON=ON -DPython_EXECUTABLE="$venv/bin/python")
export with_python

# configure PRESET [-B FOLDER] [CMAKE_OPTION...]
configure() {
  local folder=$root/build-$1
  [[ $1 != release ]] || folder=$root/build
  [[ ${2-} != -B ]] || folder=$3
  [[ ! -f $folder/toolchain ]] || is_configured "$folder" || rm -f "$folder/CMakeCache.txt"
  mkdir -p "$folder"
  toolchain >"$folder/toolchain"
  cmake -S "$root" --log-level=WARNING --preset "$@" >/dev/null
}

# Compilers chase pointers through large heaps, which is quicker in huge pages.
with_huge_pages() { GLIBC_TUNABLES=glibc.malloc.hugetlb=1 "$@"; }

# build FOLDER [TARGET...]. Standard output is kept for results.
build() { with_huge_pages ninja -C "$1" -j "$(nproc)" "${@:2}" >&2; }
