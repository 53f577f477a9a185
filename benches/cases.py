"""A question on the second workload, and the peers that answer it.

The peers have whole-number ids and cents, looked-up columns joined in, addresses in lower case, each order's
number and each user's first day worked out ahead, and a copy of the rows in each order that a question wants.
"""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import duckdb
import polars as pl
from chdb import session
from engines import timed
from questions import LAST_DAY, Rows

# Each with its order. `sales` has every line, and `lines` those that are no returns.
TABLES = {
    "events": "id, ts",
    "lines": "id, second",
    "sales": "day",
    "orders": "id, nth",
    "dated_orders": "day",
    "users": "id",
}


@dataclass
class Case:
    words: list[str]
    read: Callable[[Any], Rows]
    # For each peer that can answer it.
    sql: dict[str, str]
    polars: Callable[[dict[str, pl.LazyFrame]], pl.LazyFrame] | None = None


# Gives the seconds that it took and the rows, or None where it cannot answer.
Peer = Callable[[Case], tuple[float, Rows] | None]


def both(sql: str, **own: tuple[str, str]) -> dict[str, str]:
    """`own` has each word that the two spell differently."""
    names = ("DuckDB", "ClickHouse")
    return {name: sql.format(**{key: ways[at] for key, ways in own.items()}) for at, name in enumerate(names)}


def write_best_case(folder: Path) -> None:
    database = duckdb.connect()
    database.sql("SET enable_progress_bar = false")
    customers, products, lines, events = (
        f"read_csv('{folder}/{name}.csv') AS {name}_file"
        for name in ("customers", "products", "lines", "events")
    )
    database.sql(f"""
        CREATE TABLE ids AS SELECT uid, lower(email) AS email, row_number() OVER ()::UINTEGER AS id
            FROM {customers};
        CREATE VIEW events AS SELECT id, ts, type FROM {events} JOIN ids USING (uid);
        CREATE TABLE written AS SELECT id, ts, order_id[2:]::INTEGER AS number, product[2:]::INTEGER AS product,
            category[10:]::UTINYINT AS category, brand[7:]::USMALLINT AS brand, round(gmv * 100)::BIGINT AS gmv
            FROM {lines} JOIN ids USING (uid) JOIN {products} USING (product);
        CREATE TABLE firsts AS SELECT id, min(ts)::DATE AS began FROM written WHERE gmv > 0 GROUP BY id;
        CREATE VIEW sales AS SELECT id, ts::DATE AS day, month(ts)::UTINYINT AS month,
            coalesce(month(began), 13)::UTINYINT AS cohort, product, category, brand, gmv
            FROM written LEFT JOIN firsts USING (id);
        CREATE TABLE lines AS SELECT id, epoch(ts)::INTEGER AS second, ts::DATE AS day, product, gmv,
            dense_rank() OVER (PARTITION BY id ORDER BY ts, number)::INTEGER AS nth FROM written WHERE gmv > 0;
        CREATE TABLE orders AS SELECT id, nth, sum(gmv)::BIGINT AS gmv, min(day) AS day,
            (min(day) - lag(min(day)) OVER (PARTITION BY id ORDER BY nth))::INTEGER AS gap
            FROM lines GROUP BY id, nth;
        CREATE VIEW dated_orders AS SELECT id, day FROM orders;
        CREATE VIEW users AS SELECT id, email, coalesce(spend, 0) AS spend, coalesce(orders, 0) AS orders, early
            FROM ids LEFT JOIN (
                SELECT id, sum(gmv)::BIGINT AS spend,
                    (sum(gmv) FILTER (day BETWEEN began AND began + 89 AND began + 89 <= DATE '{LAST_DAY}'))::BIGINT AS early
                FROM sales LEFT JOIN firsts USING (id) GROUP BY id
            ) USING (id) LEFT JOIN (SELECT id, max(nth) AS orders FROM orders GROUP BY id) USING (id);
    """)
    for table, order in TABLES.items():
        database.sql(f"FROM {table} ORDER BY {order}").write_parquet(str(best(folder, table)))


def best(folder: Path, table: str) -> Path:
    return folder / f"best_{table}.parquet"


def duckdb_peer(folder: Path) -> Peer:
    database = duckdb.connect()
    database.sql("SET enable_progress_bar = false")
    for table in TABLES.keys() - {"events"}:
        database.sql(f"CREATE TABLE {table} AS FROM '{best(folder, table)}'")

    def answer(case: Case) -> tuple[float, Rows] | None:
        if "DuckDB" not in case.sql:
            return None
        seconds, frame = timed(lambda: database.sql(case.sql["DuckDB"]).pl())
        return seconds, frame.rows()

    return answer


def polars_peer(folder: Path) -> Peer:
    frames = {
        table: pl.read_parquet(best(folder, table)).rechunk().set_sorted(order.split(",")[0]).lazy()
        for table, order in TABLES.items()
        if table != "events"
    }

    def answer(case: Case) -> tuple[float, Rows] | None:
        if not (query := case.polars):
            return None
        seconds, frame = timed(lambda: query(frames).collect())
        return seconds, frame.rows()

    return answer


def clickhouse_peer(folder: Path) -> Peer:
    database = session.Session()
    database.query("SET output_format_json_quote_64bit_integers = 0")
    own = {"ts": "toDateTime(assumeNotNull(ts), 'UTC')", "gap": "gap", "early": "early"}
    own["type"] = "CAST(assumeNotNull(type) AS Enum('view', 'cart', 'buy'))"
    for table, order in TABLES.items():
        file = best(folder, table)
        columns = [
            f"{own.get(name, f'assumeNotNull({name})')} AS {name}" for name in pl.read_parquet_schema(file)
        ]
        engine = "Memory" if table == "users" else f"MergeTree ORDER BY ({order})"
        database.query(
            f"CREATE TABLE {table} ENGINE = {engine} AS SELECT {', '.join(columns)} FROM file('{file}')"
        )
        if table != "users":
            database.query(f"OPTIMIZE TABLE {table} FINAL")

    def answer(case: Case) -> tuple[float, Rows]:
        seconds, text = timed(lambda: database.query(case.sql["ClickHouse"], "JSONCompactEachRow").bytes())
        return seconds, [tuple(json.loads(line)) for line in text.splitlines()]

    return answer


PEERS = {"DuckDB": duckdb_peer, "Polars": polars_peer, "ClickHouse": clickhouse_peer}
