#!/bin/sh
# Checks `crowdlens-cli sql` on real DuckDB, PostgreSQL and ClickHouse (chdb).
# Installs what is missing, and runs a throwaway PostgreSQL on a Unix socket only.
#
#   scripts/warehouse.sh [--crowds N] [--seed N]
#
# PYTHON names an interpreter that already has duckdb and chdb, and CROWDLENS_CLI a built program.
set -eu
cd "$(dirname "$0")/.."
target=${CARGO_TARGET_DIR:-target}

if [ -z "${CROWDLENS_CLI:-}" ]; then
    cargo build --locked --bin crowdlens-cli
    CROWDLENS_CLI=$target/debug/crowdlens-cli
fi

if [ -z "${PYTHON:-}" ]; then
    PYTHON=$target/warehouse-venv/bin/python
    if ! "$PYTHON" -c 'import chdb, duckdb' 2>/dev/null; then
        python3 -m venv "$target/warehouse-venv"
        "$PYTHON" -m pip install --quiet chdb duckdb
    fi
fi

find_initdb() {
    find /usr/lib/postgresql -name initdb 2>/dev/null | sort -V | tail -n 1 | grep . || command -v initdb
}
if ! find_initdb >/dev/null; then
    bash -c 'source scripts/setup && need_packages postgresql'
fi
programs=$(dirname "$(find_initdb)")

scratch=$(mktemp -d)
as_owner() {
    # PostgreSQL refuses to run as root.
    if [ "$(id -u)" = 0 ]; then (cd "$scratch" && runuser -u nobody -- "$@"); else "$@"; fi
}
trap 'as_owner "$programs/pg_ctl" -D "$scratch/data" -m immediate stop >/dev/null 2>&1; rm -rf "$scratch"' EXIT
trap 'exit 130' INT TERM
[ "$(id -u)" != 0 ] || chown nobody "$scratch"
as_owner "$programs/initdb" -D "$scratch/data" -U checker -A trust -E UTF8 --locale=C.UTF-8 --no-sync >/dev/null
as_owner "$programs/pg_ctl" -D "$scratch/data" -l "$scratch/log" -w \
    -o "-c listen_addresses= -c fsync=off -c jit=off -p 5432 -k $scratch" start >/dev/null

"$PYTHON" -B scripts/warehouse_check.py --cli "$CROWDLENS_CLI" --psql "$programs/psql" --socket "$scratch" "$@"
