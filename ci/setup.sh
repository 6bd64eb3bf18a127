# shellcheck shell=bash
# Sourced from the repository's root by the other scripts here.

fail() {
    printf 'error: %s\n%s\n' "$1" "$2" >&2
    exit 1
}

find_python() {
    local candidate
    for candidate in ${PYTHON:+"$PYTHON"} python3 python3.14 python3.13 python3.12 python3.11 python3.10; do
        if "$candidate" -c 'import sys; sys.exit(sys.version_info < (3, 10))' 2>/dev/null; then
            echo "$candidate"
            return
        fi
    done
    fail "opsbuild needs Python 3.10 or later" "Install it (apt install python3 python3-venv), or set PYTHON to one."
}

# set_up [EXTRAS]: installs this checkout into .venv, unless it is there already, and puts .venv on PATH.
set_up() {
    local extras=${1:-} python stamp
    local compiler=${CXX:-}
    command -v "${compiler%% *}" g++ c++ clang++ >/dev/null ||
        fail "opsbuild needs a C++17 compiler" "Install one: apt install g++, or dnf install gcc-c++."
    if [ ! -x .venv/bin/pip ]; then
        python=$(find_python) || exit 1
        "$python" -m venv --clear .venv || fail "cannot create .venv" "On Debian and Ubuntu: apt install python3-venv."
    fi
    stamp=.venv/installed${extras:+-$extras}
    if ! cmp -s pyproject.toml "$stamp"; then
        echo "Installing opsbuild into .venv" >&2
        .venv/bin/pip install --quiet --disable-pip-version-check --editable ".${extras:+[$extras]}" ||
            fail "pip could not install opsbuild" "Check the network, or set PIP_INDEX_URL to a mirror."
        cp pyproject.toml "$stamp"
    fi
    export PATH=$PWD/.venv/bin:$PATH
}

# Gets the programs and libraries that some tests use. Without root it only says how, and those tests skip.
get_test_programs() {
    local pair packages=()
    for pair in make:make gdb:gdb dash:dash busybox:busybox ccache:ccache distccd:distcc redis-check-rdb:redis-tools \
        clang++:clang clangd:clangd; do
        command -v "${pair%:*}" >/dev/null || packages+=("${pair#*:}")
    done
    for pair in gtest/gtest.h:libgtest-dev gmock/gmock.h:libgmock-dev nlohmann/json.hpp:nlohmann-json3-dev \
        eigen3/Eigen/Core:libeigen3-dev; do
        [ -e "/usr/include/${pair%:*}" ] || packages+=("${pair#*:}")
    done
    if [ ${#packages[@]} -gt 0 ]; then
        if [ "$(id -u)" = 0 ] && command -v apt-get >/dev/null; then
            echo "Installing ${packages[*]}" >&2
            { apt-get update -qq && DEBIAN_FRONTEND=noninteractive \
                apt-get install -qq --no-install-recommends "${packages[@]}"; } >/dev/null ||
                fail "apt-get could not install ${packages[*]}" "Check the network, or install them by hand."
        else
            echo "Some tests will be skipped. To run them: sudo apt install ${packages[*]}" >&2
        fi
    fi
    # The redis-server package is this link and a system service, which the tests must not start.
    if ! command -v redis-server >/dev/null && command -v redis-check-rdb >/dev/null; then
        ln -sf "$(command -v redis-check-rdb)" .venv/bin/redis-server
    fi
}
