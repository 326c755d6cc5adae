#!/usr/bin/env bash
# Real dbt with DuckDB, in an environment of its own, for the tests that compare our reading of a project with dbt's.
set -euo pipefail

home=.tools/dbt
# 1.12 is the first release that knows both semantic specs.
wanted="dbt-core==1.12.8 dbt-duckdb==1.12.0"

if [ "$(cat "$home/installed" 2>/dev/null)" != "$wanted" ]; then
  rm -rf "$home"
  .venv/bin/python -m venv "$home"
  "$home/bin/python" -m pip install --quiet uv
  # This optional parser downloads a wheel from GitHub while it builds, and dbt runs without it.
  echo "dbt-core-experimental-parser; sys_platform == 'never'" > "$home/overrides.txt"
  # shellcheck disable=SC2086
  "$home/bin/uv" pip install --quiet --python "$home/bin/python" --overrides "$home/overrides.txt" $wanted
  echo "$wanted" > "$home/installed"
fi
mkdir -p .tools/bin
ln -sf ../dbt/bin/dbt .tools/bin/dbt
