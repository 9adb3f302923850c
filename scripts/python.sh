# The Python environment of the tests. Source it from bash, after setup.sh.
# shellcheck shell=bash disable=SC2034,SC2154

python=$build/python-env/bin/python

install_python() {
  local environment=${python%/bin/python} wanted=$root/tests/python/requirements.txt
  install_packages pkgconf python3-dev python3-venv
  cmp -s "$wanted" "$environment/requirements.txt" && return
  python3 -m venv --clear "$environment"
  "$python" -m pip install --quiet --disable-pip-version-check --no-compile -r "$wanted"
  cp "$wanted" "$environment/requirements.txt"
}

# CTest hides what a passing program has printed.
list_pytest_skips() {
  sed -nE 's/^SKIPPED \[[0-9]+\] ([^:]*):([0-9]+:)?/Skipped in \1:/p' \
    "$build/Testing/Temporary/LastTest.log" | sort -u
}
