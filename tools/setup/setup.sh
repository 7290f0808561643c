# shellcheck shell=bash
# What examples/run, tests/run and .ci/run share. They source it from the top of the checkout.

fail() {
    echo "$0: $*" >&2
    exit 2
}

announce() {
    printf '\n== %s\n' "$*"
}

# Runs three tests for every two cores, because many of them mostly sleep.
# Usage: run_tests PRESET [CTEST ARGUMENT]...
run_tests() {
    ctest --parallel "${CTEST_PARALLEL_LEVEL:-$(($(nproc) * 3 / 2))}" --preset "$@"
}

# Ends the script unless each argument is an MPI that has a preset.
check_mpis() {
    local mpi
    for mpi; do
        [[ $mpi == openmpi || $mpi == mpich ]] || fail "takes openmpi or mpich, not '$mpi'"
    done
}

# Prints the packages of the given groups that are not installed.
missing_packages() {
    local line group=
    while read -r line; do
        case $line in
        '' | '#'*) ;;
        '['*']') group=${line:1:-1} ;;
        *)
            if [[ " $* " == *" $group "* &&
                $(dpkg-query --show --showformat='${db:Status-Status}\n' "$line" 2>&1 |
                    grep -cx installed) == 0 ]]; then
                echo "$line"
            fi
            ;;
        esac
    done <tools/setup/packages.txt
}

# Installs what is missing from the given groups of packages.txt.
install_packages() {
    command -v apt-get >/dev/null || fail "needs Debian's apt-get. Elsewhere, see docs/install.md"
    local missing apt=(env DEBIAN_FRONTEND=noninteractive apt-get -q -o DPkg::Lock::Timeout=600)
    mapfile -t missing < <(missing_packages "$@")
    ((${#missing[@]})) || return 0
    if ((EUID != 0)); then
        command -v sudo >/dev/null || fail "needs root or sudo to install ${missing[*]}"
        apt=(sudo "${apt[@]}")
    fi
    announce "Installing ${missing[*]}"
    "${apt[@]}" update
    "${apt[@]}" install --yes --no-install-recommends "${missing[@]}"
}

# Under sudo, becomes the given command as the user who called it, if the checkout is theirs. It
# then holds no files of root's.
leave_root() {
    if ((EUID == 0)) && [[ ${SUDO_UID:-0} != 0 && $(stat --format=%u .) == "$SUDO_UID" ]]; then
        exec runuser --user "$SUDO_USER" -- "$@"
    fi
}
