#!/usr/bin/env bash
# The TypeScript compiler, which type-checks the script of the lineage page.
set -euo pipefail

version=5.9.3
mkdir -p .tools/bin
[ "$(.tools/bin/tsc --version 2>/dev/null)" = "Version $version" ] && exit 0

npm install --silent --no-audit --no-fund --no-package-lock --ignore-scripts --prefix .tools/typescript "typescript@$version"
ln -sf ../typescript/node_modules/.bin/tsc .tools/bin/tsc
