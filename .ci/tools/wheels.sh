#!/usr/bin/env bash
# Wheels of the dependencies, so that the Action and the pre-commit hooks can install this project in tests, offline.
set -euo pipefail

home=.tools/wheels
wanted=$({ cat requirements.lock pyproject.toml "$0"; .venv/bin/python --version; } | cksum)

if [ "$(cat "$home/installed" 2>/dev/null)" != "$wanted" ]; then
  rm -rf "$home"
  .venv/bin/python -m pip download --quiet --dest "$home" --constraint requirements.lock '.[examples]' hatchling
  echo "$wanted" > "$home/installed"
fi
# Tests look for Python under this name, which tells them that the wheels are there too.
mkdir -p .tools/bin
ln -sf ../../.venv/bin/python .tools/bin/wheels-python
