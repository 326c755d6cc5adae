#!/usr/bin/env bash
# Chromium and Firefox, which drive the lineage page in tests, and Graphviz, which renders the DOT output.
set -euo pipefail

packages=()
# GitHub's runners come with Google Chrome and Firefox, which Ubuntu itself offers only as snaps.
command -v chromium >/dev/null || command -v google-chrome >/dev/null || packages+=(chromium)
command -v firefox >/dev/null || packages+=(firefox-esr)
command -v dot >/dev/null || packages+=(graphviz)

if [ ${#packages[@]} -gt 0 ]; then
  apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
  [ "$(id -u)" = 0 ] || apt=(sudo "${apt[@]}")
  "${apt[@]}" update
  "${apt[@]}" install --yes --no-install-recommends "${packages[@]}" >/dev/null
fi

mkdir -p .tools/bin
ln -sf "$(command -v chromium || command -v google-chrome)" .tools/bin/chromium
ln -sf "$(command -v firefox)" .tools/bin/firefox
