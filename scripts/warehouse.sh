#!/usr/bin/env bash
# Checks `crowdlens-cli sql`, imports from databases and linked projects on real servers: DuckDB, PostgreSQL,
# Debian's ClickHouse and chdb. Installs what is missing. The servers are throwaway ones, on the loopback address.
#
#   scripts/warehouse.sh [--crowds N] [--seed N]
#
# PYTHON names an interpreter that already has duckdb and chdb, and CROWDLENS_CLI a built program.
source "$(dirname "$0")/setup"
target=${CARGO_TARGET_DIR:-target}
need_packages postgresql clickhouse-server openssl procps

if [[ -z ${CROWDLENS_CLI:-} ]]; then
  cargo build --locked --bin crowdlens-cli
  export CROWDLENS_CLI=$target/debug/crowdlens-cli
fi

if [[ -z ${PYTHON:-} ]]; then
  PYTHON=$target/warehouse-venv/bin/python
  if ! "$PYTHON" -c 'import chdb, duckdb' 2>/dev/null; then
    need_packages python3-venv
    python3 -m venv "$target/warehouse-venv"
    "$PYTHON" -m pip install --quiet --requirement benches/requirements.txt
  fi
  PYTHON=$(realpath --no-symlinks "$PYTHON")
fi

"$PYTHON" -B scripts/connection_check.py
"$PYTHON" -B scripts/window_check.py
"$PYTHON" -B scripts/warehouse_check.py "$@"
