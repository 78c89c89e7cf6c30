#!/bin/bash
# Usage: test-env.sh BUILD_FOLDER COMMAND...
# Runs a command with the environment that tests of that build expect.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
LIGHTFAST=$(cd "$1" && pwd)/lightfast
shift

export LIGHTFAST
# A write that fails leaves nothing in the home folder.
export LIGHTFAST_RESCUE=
# The plain and sanitized builds share the caches, so that PoCL compiles each kernel once.
export LIGHTFAST_CACHE=$root/build/cache/lightfast POCL_CACHE_DIR=$root/build/cache/pocl
mkdir -p "$LIGHTFAST_CACHE" "$POCL_CACHE_DIR"

# PoCL spends seconds on each variant of a kernel. It need not compile one again for its group size,
# nor inline every call, nor in most tests optimise it. The test stock_pocl runs without these.
export POCL_WORK_GROUP_SPECIALIZATION=0 POCL_EXTRA_BUILD_FLAGS="-Dalways_inline=unused -cl-opt-disable"

# Tests ask for more memory than there is, and CUDA maps the range that ASan would guard.
# cmocka may not take over the report of a crash.
# The LLVM in PoCL replaces a thread's signal stack, which ASan would then try to unmap.
export ASAN_OPTIONS=allocator_may_return_null=1:protect_shadow_gap=0:handle_segv=2:use_sigaltstack=0
export LSAN_OPTIONS=suppressions=$root/tests/support/leaks.supp:print_suppressions=0
export UBSAN_OPTIONS=print_stacktrace=1

for folder in "$root"/build/venv/lib/python*/site-packages/nvidia/cu13/lib; do
    if [[ -d $folder ]]; then export LD_LIBRARY_PATH=$folder${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}; fi
done
exec "$@"
