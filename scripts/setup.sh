# What scripts/run, scripts/test and .ci/run share. Source it from bash.
# shellcheck shell=bash disable=SC2034

root=$(cd "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/.." && pwd)
build=$root/build

build_packages=(
  g++ cmake ninja-build libboost-dev libboost-context-dev libcli11-dev libfftw3-dev libfmt-dev
  libgmock-dev libgtest-dev librapidcheck-dev libyaml-cpp-dev nlohmann-json3-dev
)
mpi_packages=(libopenmpi-dev libfftw3-mpi-dev)

# Installs those of the named packages that are missing. Without dpkg, CMake reports what it lacks.
install_packages() {
  command -v dpkg-query >/dev/null || return 0
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0

  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      echo "Packages are missing. Run as root: apt-get install ${missing[*]}" >&2
      return 1
    fi
    as_root=(sudo)
  fi
  echo "Installing ${missing[*]}" >&2
  local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
  # One unreachable source fails the update, though the others may have all that we need.
  "${apt[@]}" update || true
  "${apt[@]}" install --no-install-recommends "${missing[@]}" >/dev/null
}

# hipRTC and the HIP headers, unless ROCm has brought its own.
install_hip() {
  [[ -d ${ROCM_PATH:-/opt/rocm} ]] || install_packages libamdhip64-dev ||
    echo "Going on without hipRTC, so nothing can be compiled for AMD cards." >&2
}

# configure [-DNAME=VALUE...]
configure() {
  local defaults=()
  [[ -f $build/CMakeCache.txt ]] || defaults=(-G Ninja)
  cmake -S "$root" -B "$build" "${defaults[@]}" --log-level=WARNING "$@"
}

# compile [TARGET...]
compile() {
  cmake --build "$build" --parallel "$(nproc)" --target "${@:-all}"
}

# Runs a command while no other script works in the build folder.
alone() {
  mkdir -p "$build"
  (flock 9 && "$@" 9>&-) 9>"$build/.lock"
}

# run_tests [CTEST_OPTION...]. CTest hides the cases that a passing program skipped, so list them.
run_tests() {
  local status=0
  ctest --test-dir "$build" --parallel "$(nproc)" --output-on-failure --no-tests=error "$@" || status=$?
  grep -shE '^\[  SKIPPED \] .* ms\)$' "$build/Testing/Temporary/LastTest.log" || true
  return $status
}
