# Sourced by the other scripts. It moves to the top of the tree.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

library_packages=(g++ cmake ninja-build libboost-dev libboost-thread-dev libboost-chrono-dev)

# Installs those of the named Debian packages that are missing.
need() {
    if ! command -v apt-get >/dev/null; then
        echo "There is no apt here. Install the equivalents of these packages, if you have not: $*" >&2
        return
    fi
    local missing=() package
    for package in "$@"; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
    done
    ((${#missing[@]} > 0)) || return 0
    local sudo=()
    ((EUID == 0)) || sudo=(sudo)
    echo "Installing ${missing[*]}" >&2
    "${sudo[@]}" apt-get update -qq >&2
    "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

need_java() {
    command -v javac >/dev/null || need default-jdk-headless
}
