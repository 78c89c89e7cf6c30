#!/bin/bash
# Usage: run.sh TARGET SECONDS [SEED_FILE]...
# Fuzzes one reader in build/fuzz/runs/TARGET, which keeps its corpus and any input that failed.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
build=$root/build/fuzz
export LIGHTFAST_FUZZ=$1
seconds=$2
shift 2

folder=$build/runs/$LIGHTFAST_FUZZ
mkdir -p "$folder/corpus"
(($# == 0)) || cp --backup=numbered -- "$@" "$folder/corpus"
cd "$folder"

# libFuzzer would seldom come upon the readers' keywords.
grep -ohE '"[$A-Za-z_][A-Za-z0-9_.]*"' "$root"/src/{formats,place/text}/*.c |
    sed 's/\./"\n"/g' | grep -vx '""' | sort -u >words

export UBSAN_OPTIONS=print_stacktrace=1
exec "$build/fuzz" corpus -dict=words -max_total_time="$seconds" -max_len=8192 -timeout=5 \
    -malloc_limit_mb=64 -print_final_stats=1 </dev/null
