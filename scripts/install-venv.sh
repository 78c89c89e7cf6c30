#!/bin/bash
# Usage: install-venv.sh FOLDER
# Makes a Python environment that holds requirements.txt, unless it is up to date.
set -euo pipefail
venv=$1
requirements=$(dirname "$0")/requirements.txt

cmp -s "$requirements" "$venv/installed.txt" && exit

python3 -m venv "$venv"
"$venv/bin/pip" install --quiet --disable-pip-version-check -r "$requirements"
cp "$requirements" "$venv/installed.txt"
