#!/bin/bash
# Usage: lint.sh [format]
# Runs every linter and fails if any did; with "format", reformats the code instead.
# `make lint` first prepares the build and the Python environment that this reads.
set -uo pipefail
cd "$(dirname "$0")/.." || exit
PATH=$PWD/build/venv/bin:$PATH

files() {
    git ls-files --cached --others --exclude-standard -- "$@"
}
mapfile -t c_files < <(files '*.c' '*.h')

if [[ ${1-} == format ]]; then
    clang-format -i "${c_files[@]}" && ruff format .
    exit
fi

# Takes the files' names on standard input.
tidy() {
    xargs -P "${JOBS:-1}" -n 1 clang-tidy-22 -p build/lint --quiet --config-file=.clang-tidy "$@" \
        --extra-arg=-Wno-unknown-warning-option --extra-arg=-Qunused-arguments 2>&1 |
        sed '/ warnings\? generated\.$/d'
}

# Kernels and preludes compile only inside the files that the build generates around them. Their
# macros stand for declarations and expand to long functions, and their signatures are fixed.
tidy_kernels() {
    find build/src -name '*_cpu.c' |
        tidy --checks=-bugprone-macro-parentheses,-readability-function-size,-misc-unused-parameters
}

type_check() {
    local sources
    mapfile -t sources < <(files '*.py' '*.pyi' ':!tests/')
    ((${#sources[@]} == 0)) || mypy "${sources[@]}"
}

# clang-tidy reads a file once for each command that compiles it, so this keeps only the last.
one_command_each() {
    python -c 'import json, sys
json.dump(list({entry["file"]: entry for entry in json.load(sys.stdin)}.values()), sys.stdout)'
}

# clang-tidy refuses the optimiser's switches that only gcc has.
mkdir -p build/lint
sed -E 's/ -f(no|zero|sched|schedule)-[a-z=-]+//g' build/compile_commands.json |
    one_command_each >build/lint/compile_commands.json || exit

status=0
clang-format --dry-run --Werror "${c_files[@]}" || status=1
# Users' kernels, in examples/kernels/ and bench/kernels/, are not C until Lightfast wraps them.
files 'src/*.c' 'python/*.c' 'tests/*.c' ':!*/kernel/*' ':!*/kernels/*' ':!*/prelude/*' | tidy || status=1
tidy_kernels || status=1
ruff format --check . || status=1
ruff check . || status=1
type_check || status=1
exit $status
