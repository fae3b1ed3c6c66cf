# The set-up that the scripts share. Each step does only what is still missing.

set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
venv=$root/.venv
TX_BUILD_DIR=$(realpath -m "${TX_BUILD_DIR:-$root/build}")
# What else a new build folder is configured with.
cmake_options=()

say() { echo "==> $*"; }

die() {
  echo "error: $*" >&2
  exit 1
}

# install_debian_packages PACKAGE...
install_debian_packages() {
  if ! command -v apt-get >/dev/null; then
    say "There is no apt here; relying on your equivalents of: $*"
    return
  fi
  local package missing=() apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0

  say "Installing with apt: ${missing[*]}"
  if ((EUID != 0)); then
    command -v sudo >/dev/null || die "there is no sudo: install these as root, then try again"
    apt=(sudo "${apt[@]}")
  fi
  "${apt[@]}" update || say "Some package lists could not be updated; trying the others"
  "${apt[@]}" install -y --no-install-recommends "${missing[@]}" ||
    die "apt failed. Debian 12 has LLVM 22 in its bookworm-security source."
}

# install_python_group GROUP, a dependency group of pyproject.toml.
install_python_group() {
  if [[ ! -x $venv/bin/uv ]]; then
    install_debian_packages ca-certificates python3 python3-venv
    # The first on the PATH may be too old, or too new for TensorFlow's wheels.
    local python found=
    for python in python3 /usr/bin/python3 python3.12 python3.11; do
      if "$python" -c 'import sys; sys.exit(sys.version_info[:2] not in [(3, 11), (3, 12)])' \
        2>/dev/null; then
        found=$python
        break
      fi
    done
    [[ $found ]] || die "Python 3.11 or 3.12 is needed"
    say "Creating $venv, with uv"
    "$found" -m venv "$venv"
    "$venv/bin/python" -m pip install --quiet --disable-pip-version-check uv==0.13.15
  fi
  say "Installing into $venv what it lacks of the group '$1' in pyproject.toml"
  # Without bytecode, every process that the tests start would compile the frameworks anew.
  "$venv/bin/uv" pip install --compile-bytecode --python "$venv/bin/python" \
    --group "$root/pyproject.toml:$1"
}

# build TARGET...
build() {
  local packages=(
    ccache clang-22 cmake lld-22 llvm-22-tools ninja-build python3
    libffi-dev libgtest-dev libprotozero-dev libstb-dev libvulkan-dev libxml2-dev libz3-dev
    libzstd-dev zlib1g-dev
  )
  [[ ${MLIR_DIR:-} ]] || packages+=(libclang-rt-22-dev liblld-22-dev libmlir-22-dev llvm-22-dev mlir-22-tools)
  install_debian_packages "${packages[@]}"

  local options=()
  if [[ ! -f $TX_BUILD_DIR/build.ninja ]]; then
    options+=(-GNinja -DCMAKE_C_COMPILER="${CC:-clang-22}" -DCMAKE_CXX_COMPILER="${CXX:-clang++-22}")
    options+=("${cmake_options[@]}")
    [[ ${CXX:-} ]] || options+=(-DCMAKE_EXE_LINKER_FLAGS=-fuse-ld=lld)
    if command -v ccache >/dev/null; then
      # Without these settings ccache gives up on a precompiled header.
      options+=("-DCMAKE_CXX_COMPILER_LAUNCHER=env;CCACHE_SLOPPINESS=pch_defines,time_macros;ccache")
    fi
  fi
  [[ ${MLIR_DIR:-} ]] && options+=(-DMLIR_DIR="$(realpath "$MLIR_DIR")")
  if ((${#options[@]})); then
    say "Configuring $TX_BUILD_DIR"
    cmake -S "$root" -B "$TX_BUILD_DIR" --log-level=WARNING "${options[@]}"
  fi
  say "Building $*"
  cmake --build "$TX_BUILD_DIR" --target "$@"
}

# build_sanitized address|thread TARGET... builds in a folder whose name ends in that word.
build_sanitized() {
  local TX_BUILD_DIR=$TX_BUILD_DIR-$1 sanitizers=$1
  [[ $1 == address ]] && sanitizers=address,undefined,fuzzer
  # Each library is one unit, so that the templates of MLIR's headers are instrumented only once.
  local cmake_options=(
    -DTX_SANITIZE="$sanitizers" -DTX_BUILD_PYTHON=OFF -DTX_CROSS_AARCH64=OFF -DTX_INSTALL=OFF
    -DCMAKE_UNITY_BUILD_BATCH_SIZE=0 -DCMAKE_BUILD_TYPE=None
    -DCMAKE_CXX_FLAGS="-O1 -gline-tables-only"
  )
  build "${@:2}"
}

# Lets a build folder that was configured before .venv had nanobind find it. Comes before `build`.
prepare_python_extension() {
  "$venv/bin/python" -c 'import os, sys, sysconfig
sys.exit(not os.path.exists(sysconfig.get_path("include") + "/Python.h"))' ||
    install_debian_packages python3-dev
  if [[ -f $TX_BUILD_DIR/build.ninja ]] &&
    ! grep -q '^build tensor-opt-python:' "$TX_BUILD_DIR/build.ninja"; then
    say "Configuring $TX_BUILD_DIR for the Python package"
    cmake -S "$root" -B "$TX_BUILD_DIR" --log-level=WARNING
  fi
}

# Gives `tensor-compile --triple` its runtime for AArch64. Comes before `build`.
prepare_cross_kit() {
  install_debian_packages libstdc++-12-dev-arm64-cross
  if [[ -f $TX_BUILD_DIR/build.ninja ]] && ! grep -q 'aarch64/Kit\.a' "$TX_BUILD_DIR/build.ninja"; then
    say "Configuring $TX_BUILD_DIR for AArch64"
    cmake -S "$root" -B "$TX_BUILD_DIR" --log-level=WARNING
  fi
}

# Makes python/ and the extension that `build` made the package `tensor_opt` of .venv.
install_python_package() {
  local suffix
  suffix=$("$venv/bin/python" -c 'import sysconfig; print(sysconfig.get_config_var("EXT_SUFFIX"))')
  ln -sf "$TX_BUILD_DIR/python/_core$suffix" "$root/python/tensor_opt/"
  say "Installing python/ into $venv, editable"
  "$venv/bin/uv" pip install --quiet --python "$venv/bin/python" --no-deps --editable "$root" \
    --config-setting wheel.cmake=false
}

# Prints the comment that heads the calling script, if the arguments ask for help.
usage_if_asked() {
  [[ ${1:-} == -h || ${1:-} == --help ]] || return 0
  sed -n '2,/^$/s/^# \?//p' "$0"
  exit
}
