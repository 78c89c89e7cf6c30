#!/bin/bash
# Usage: install-venv.sh FOLDER
# Makes a Python environment that holds requirements.txt, unless it is up to date.
set -euo pipefail
venv=$1
requirements=$(dirname "$0")/requirements.txt

cmp -s "$requirements" "$venv/installed.txt" && exit

# The CUDA kernels are compiled in the tests even where there is no toolkit and no GPU.
extra=()
if [[ $(PATH=$PATH:/sbin ldconfig -p) != *libnvrtc.so* ]]; then
    extra=(nvidia-cuda-nvrtc-cu12==12.9.86)
fi
python3 -m venv "$venv"
"$venv/bin/pip" install --quiet --disable-pip-version-check -r "$requirements" "${extra[@]}"
cp "$requirements" "$venv/installed.txt"
