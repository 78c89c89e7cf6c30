#!/bin/bash
# Usage: test-client.sh NAME REQUIREMENT...
# Installs a client from PyPI into an environment of its own, and runs its check on the plain build.
set -euo pipefail
cd "$(dirname "$0")/.."
venv=build/clients/$1
build/venv/bin/python -m venv "$venv"
"$venv/bin/pip" install --quiet --disable-pip-version-check pytest "${@:2}"
scripts/test-env.sh build "$venv/bin/pytest" -rP "tests/outside/check_$1.py"
