# shellcheck shell=bash
# What tools/demo, tools/check and tools/benchmark share. Sourcing it moves to the root of the checkout.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# Debian's Python packages are for this interpreter, whichever one is first on the PATH.
export python=/usr/bin/python3
cores=$(nproc)
project=.

declare -A packages=(
  [build]="g++ cmake ninja-build pkg-config ca-certificates nodejs npm libeigen3-dev libboost-dev libfmt-dev
           libcli11-dev libtomlplusplus-dev nlohmann-json3-dev libflatbuffers-dev flatbuffers-compiler
           libzmq3-dev cppzmq-dev libicu-dev libcsv-dev libzip-dev libexpat1-dev libssl-dev zlib1g-dev"
  [test]="catch2 python3-pytest python3-numpy python3-scipy python3-pandas python3-networkx python3-openpyxl
          python3-statsmodels python3-zmq python3-flatbuffers pybind11-dev python3-dev python3-setuptools
          python3-wheel python3-pip python3-venv python3-sbml5 time"
  [lint]="clang-format-19 clang-tidy shellcheck flake8 mypy"
  [browser]="chromium-driver python3-selenium fonts-liberation fonts-dejavu-core poppler-utils"
  [firefox]="firefox-esr"
  [arm]="gcc-arm-none-eabi libnewlib-arm-none-eabi libstdc++-arm-none-eabi-newlib qemu-system-arm"
  [fuzz]="clang libclang-rt-dev llvm"
  [packaging]="dpkg-dev file git"
  [peers]="python3-sklearn python3-opencv python3-threadpoolctl libopenblas0-pthread"
  [chroot]="debootstrap debian-archive-keyring git"
)

say() { printf '%s\n' "$*" >&2; }

# install_packages GROUP...: installs what is missing. A package that another one provides is not missing.
install_packages() {
  if ! command -v dpkg-query >/dev/null; then
    say "This is not Debian or Ubuntu, so no packages are installed. tools/setup.sh lists what is needed."
    return
  fi
  local group package present missing=() as_root=()
  present=" $(dpkg-query -W -f '${db:Status-Status} ${Package} ${Provides}\n' | grep '^installed ' | tr ',\n' '  ') "
  for group; do
    for package in ${packages[$group]}; do
      [[ $present == *" $package "* ]] || missing+=("$package")
      present+="$package "
    done
  done
  ((${#missing[@]})) || return 0

  if ((EUID != 0)); then
    as_root=(sudo)
    if ! command -v sudo >/dev/null; then
      say "Packages are missing. As root, run: apt-get install ${missing[*]}"
      return 1
    fi
  fi
  say "Installing ${missing[*]}"
  local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=600)
  "${apt[@]}" update || say "Some package lists could not be updated. Trying with the others."
  "${apt[@]}" install -y --no-install-recommends --no-remove -o Dpkg::Use-Pty=0 "${missing[@]}" >&2
}

# [project=SOURCE] configure FOLDER [CMAKE_ARGUMENT...]
# Each target is one translation unit, so its headers are parsed once.
configure() {
  local folder=$1
  shift
  CMAKE_GENERATOR=Ninja cmake -S "$project" -B "$folder" --log-level=WARNING \
    -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=0 "$@" >&2
}

# build FOLDER TARGET...
build() { cmake --build "$1" --parallel "$cores" --target "${@:2}" >&2; }

# run_scripts FOLDER [NAME...]: runs those Python scripts of the folder, or all. One failure stops no other.
run_scripts() {
  local folder=$1 name status=0 names=("${@:2}")
  ((${#names[@]})) || names=("$folder"/[!_]*.py)
  for name in "${names[@]}"; do
    name=$(basename "$name" .py)
    printf '\n## %s\n\n' "$name"
    "$python" -m "${folder//\//.}.$name" || status=1
  done
  return "$status"
}
