#!/usr/bin/env bash
# PostgreSQL, whose catalog the lineage of views is checked against.
set -euo pipefail

server() { ls -d /usr/lib/postgresql/*/bin/postgres 2>/dev/null | sort -V | tail -n 1; }

if [ -z "$(server)" ]; then
  as_root=$([ "$(id -u)" = 0 ] || echo sudo)
  $as_root apt-get -qq -o DPkg::Lock::Timeout=300 update
  $as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 install --no-install-recommends postgresql
fi
mkdir -p .tools/bin
ln -sf "$(server)" .tools/bin/postgres
