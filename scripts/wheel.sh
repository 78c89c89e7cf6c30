#!/bin/bash
# Usage: wheel.sh FOLDER
# Makes an sdist, and from it a wheel that holds copies of the shared libraries that it needs.
set -euo pipefail
root=$(dirname "$0")/..
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

python3 -m venv "$work/venv"
PATH=$work/venv/bin:$PATH
pip install --quiet --disable-pip-version-check build auditwheel patchelf
python -m build --outdir "$work/plain" "$root"
rm -f "$1"/lightfast-*.whl "$1"/lightfast-*.tar.gz
auditwheel repair --wheel-dir "$1" "$work"/plain/*.whl
mv "$work"/plain/*.tar.gz "$1"
