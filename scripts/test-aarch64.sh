#!/bin/bash
# Usage: test-aarch64.sh [CTEST_OPTION...]
# Builds for 64-bit Arm, and runs the C tests of the CPU device under qemu-user. It needs Debian.
set -euo pipefail
cd "$(dirname "$0")/.."
export AARCH64_ROOT=$PWD/build/aarch64-root LIGHTFAST_CC=aarch64-linux-gnu-gcc

if [[ ! -d $AARCH64_ROOT ]]; then
    libraries=$(awk '/^build .*-(dev|headers)$/ {print $2}' scripts/packages.txt)
    mkdir -p build
    mmdebstrap --variant=extract --arch=arm64 --include="$libraries libcmocka-dev" \
        "$(. /etc/os-release && echo "$VERSION_CODENAME")" "$AARCH64_ROOT"
fi
# An absolute link would lead out of that tree.
find "$AARCH64_ROOT" -lname '/*' | while read -r link; do
    ln -sfnr "$AARCH64_ROOT$(readlink "$link")" "$link"
done

cmake -S . -B build/aarch64 --toolchain cmake/aarch64.cmake -DLIGHTFAST_TESTS=ON -DLIGHTFAST_WERROR=ON
cmake --build build/aarch64 -j "${JOBS:-1}"
export LIGHTFAST_TEST_EMULATED=1 LIGHTFAST_TEST_SCALE=${LIGHTFAST_TEST_SCALE:-0.01}
scripts/test-env.sh build/aarch64 ctest --test-dir build/aarch64 --output-on-failure \
    --no-tests=error -j "${JOBS:-1}" -E 'opencl|pocl' "$@"
