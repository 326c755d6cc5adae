#!/usr/bin/env bash
# act, which runs the Action without GitHub, and actionlint with shellcheck, which check the workflows.
set -euo pipefail

home=$PWD/.tools/actions
wanted=(act=0.2.87 actionlint=1.7.12 shellcheck)

if [ "$(cat "$home/installed" 2>/dev/null)" != "${wanted[*]}" ]; then
  rm -rf "$home"
  micromamba create --yes --quiet --prefix "$home" --override-channels --channel conda-forge "${wanted[@]}"
  echo "${wanted[*]}" > "$home/installed"
fi
mkdir -p .tools/bin
for program in act actionlint shellcheck; do
  ln -sf "../actions/bin/$program" ".tools/bin/$program"
done
