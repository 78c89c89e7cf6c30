#!/bin/bash
# Usage: install-packages.sh GROUP...
# Installs the packages that packages.txt lists for those groups, if any are missing.
set -euo pipefail

installed() {
    local name
    for name in ${1//|/ }; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$name" 2>/dev/null) == installed* ]] && return
    done
    return 1
}

first_offered() {
    local name
    for name in ${1//|/ }; do
        [[ $(apt-cache show "$name" 2>/dev/null) == *Filename:* ]] && break
    done
    echo "$name"
}

if ! command -v dpkg-query >/dev/null; then
    echo "Not Debian or Ubuntu: assuming that the packages in scripts/packages.txt are present."
    exit
fi

missing=()
while read -r group package; do
    if [[ -n $package && " $* " == *" $group "* ]] && ! installed "$package"; then
        missing+=("$package")
    fi
done <"$(dirname "$0")/packages.txt"
((${#missing[@]})) || exit 0

as_root=()
((EUID == 0)) || as_root=(sudo)
"${as_root[@]}" apt-get update -q
for i in "${!missing[@]}"; do missing[i]=$(first_offered "${missing[i]}"); done
echo "Installing ${missing[*]}"
"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qy --no-install-recommends "${missing[@]}"
