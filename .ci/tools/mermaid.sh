#!/usr/bin/env bash
# Mermaid, which parses the graphs in tests, and the DOM that it needs under Node.
set -euo pipefail

home=.tools/mermaid
wanted=(mermaid@11.17.2 jsdom@26.1.0)

if [ "$(cat "$home/installed" 2>/dev/null)" != "${wanted[*]}" ]; then
  npm install --silent --no-audit --no-fund --no-package-lock --ignore-scripts --prefix "$home" "${wanted[@]}"
  echo "${wanted[*]}" > "$home/installed"
fi
# Tests look for Node under this name, which tells them that the packages are there too.
mkdir -p .tools/bin
ln -sf "$(command -v node)" .tools/bin/mermaid-node
