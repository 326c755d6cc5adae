#!/usr/bin/env bash
# Cube's schema compiler, whose generated SQL the tests compare with our lineage.
set -euo pipefail

home=.tools/cube
wanted=@cubejs-backend/schema-compiler@1.7.43

if [ "$(cat "$home/installed" 2>/dev/null)" != "$wanted" ]; then
  # Its install script downloads a native binary, which only Jinja and the newer planner need.
  npm install --silent --no-audit --no-fund --no-package-lock --ignore-scripts --prefix "$home" "$wanted"
  echo "$wanted" > "$home/installed"
fi
# Tests look for Node under this name, which tells them that the package is there too.
mkdir -p .tools/bin
ln -sf "$(command -v node)" .tools/bin/cube-node
