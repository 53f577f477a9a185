"""Crowdlens and its peers behind one call each. The peers get their best case."""

import json
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import duckdb
import polars as pl
from chdb import session
from questions import ATTRIBUTES, FIRST_MONDAY, LAST_DAY, Frames, Question, Rows

Result = TypeVar("Result")
Peer = Callable[[Question], list[Rows]]
PROGRAM = Path(__file__).parent.parent / "target" / "release" / "crowdlens-cli"


def timed(work: Callable[[], Result]) -> tuple[float, Result]:
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


class Batch:
    """One `crowdlens-cli batch` process."""

    def __init__(self, project: Path) -> None:
        self.process = subprocess.Popen(
            [PROGRAM, "batch", project], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )

    def ask(self, line: str) -> tuple[float, Any]:
        """The seconds from writing the line to holding the reply's bytes, and the reply."""
        commands, replies = self.process.stdin, self.process.stdout
        assert commands and replies
        start = time.perf_counter()
        commands.write(line.encode() + b"\n")
        commands.flush()
        text = replies.readline()
        seconds = time.perf_counter() - start
        reply = json.loads(text)
        if "error" in reply:
            raise RuntimeError(f"{line}: {reply['error']}")
        return seconds, reply

    def gigabytes(self, field: str) -> float:
        """VmRSS is the memory in use, and VmHWM its peak."""
        lines = Path(f"/proc/{self.process.pid}/status").read_text().splitlines()
        return next(int(line.split()[1]) for line in lines if line.startswith(field)) * 1024 / 1e9

    def close(self) -> None:
        self.process.communicate()


def import_into_duckdb(folder: Path, file: Path) -> duckdb.DuckDBPyConnection:
    database = duckdb.connect(file)
    database.sql("SET enable_progress_bar = false")
    database.execute("CREATE TABLE users AS FROM read_csv(?)", [str(folder / "users.csv")])
    orders = "CREATE TABLE orders AS FROM read_csv(?, types = {'gmv': 'DECIMAL(18, 2)'})"
    database.execute(orders, [str(folder / "orders.csv")])
    database.sql("CHECKPOINT")
    return database


def write_best_case(database: duckdb.DuckDBPyConnection, folder: Path) -> None:
    """Integer ids and cents, rows in date order, and every all-time figure already on the user."""
    database.sql(f"""
        CREATE TEMPORARY TABLE facts AS
        SELECT users.rowid::UINTEGER AS id, ds, month(ds)::UTINYINT AS month,
            ((ds - DATE '{FIRST_MONDAY}') // 7)::UTINYINT AS week, category, shop_id, (gmv * 100)::INTEGER AS gmv
        FROM orders JOIN users USING (uid) ORDER BY ds
    """)
    database.table("facts").write_parquet(str(folder / "best_orders.parquet"))
    database.sql(f"""
        SELECT users.rowid::UINTEGER AS id, uid, {", ".join(ATTRIBUTES)}, age::UTINYINT AS age,
            spend, cohort, first_week, recency, frequency
        FROM users LEFT JOIN (
            SELECT id, sum(gmv)::BIGINT AS spend, min(month) AS cohort, min(week) AS first_week,
                (count(*) FILTER (gmv >= 0))::INTEGER AS frequency,
                (DATE '{LAST_DAY}' - max(ds) FILTER (gmv >= 0))::SMALLINT AS recency
            FROM facts GROUP BY id
        ) AS totals ON totals.id = users.rowid ORDER BY id
    """).write_parquet(str(folder / "best_users.parquet"))


def labels(folder: Path) -> dict[str, dict[str, list[str]]]:
    """For each table and text column, its values, the commonest first."""
    columns = {"users": ATTRIBUTES, "orders": ("category", "shop_id")}

    def values(table: str, column: str) -> list[str]:
        cells = pl.read_parquet(folder / f"best_{table}.parquet", columns=[column])[column].drop_nulls()
        return cells.value_counts(sort=True)[column].to_list()

    return {table: {column: values(table, column) for column in names} for table, names in columns.items()}


def duckdb_peer(folder: Path) -> Peer:
    database = duckdb.connect()
    database.sql("SET enable_progress_bar = false")
    for table, columns in labels(folder).items():
        enums = ", ".join(f"{name}::ENUM{tuple(values)} AS {name}" for name, values in columns.items())
        database.execute(
            f"CREATE TABLE {table} AS SELECT * REPLACE ({enums}) FROM read_parquet(?)",
            [str(folder / f"best_{table}.parquet")],
        )

    def answer(question: Question) -> list[Rows]:
        parts = [
            (sql, database.execute(sql.replace("QUANTILES", "quantile_cont(spend, [0.5, 0.9])")).fetchall())
            for sql in question.sql
        ]
        return [rows for sql, rows in parts if sql.startswith("SELECT")]

    return answer


def polars_peer(folder: Path) -> Peer:
    def load(table: str, columns: dict[str, list[str]]) -> pl.DataFrame:
        enums = [pl.col(name).cast(pl.Enum(values)) for name, values in columns.items()]
        return pl.read_parquet(folder / f"best_{table}.parquet").with_columns(enums).rechunk()

    users, orders = (load(table, columns) for table, columns in labels(folder).items())
    frames = Frames(users.lazy(), orders.set_sorted("ds").lazy())
    return lambda question: [part.rows() for part in pl.collect_all(question.polars(frames))]


def clickhouse_peer(folder: Path) -> Peer:
    database = session.Session()
    database.query("SET output_format_json_quote_64bit_integers = 0")
    nullable = {"gender", "spend", "cohort", "first_week", "recency", "frequency"}
    engines = {"users": "Memory", "orders": "MergeTree ORDER BY ds"}
    for table, enums in labels(folder).items():
        types = {name: f"Enum{tuple(values)}" for name, values in enums.items()} | {"ds": "Date"}
        file = folder / f"best_{table}.parquet"

        def column(name: str, types: dict[str, str] = types) -> str:
            if name in nullable:
                return f"CAST({name} AS Nullable({types[name]})) AS {name}" if name in types else name
            return (
                f"CAST(assumeNotNull({name}) AS {types[name]}) AS {name}"
                if name in types
                else f"assumeNotNull({name}) AS {name}"
            )

        columns = ", ".join(column(name) for name in pl.read_parquet_schema(file) if name != "uid")
        database.query(
            f"CREATE TABLE {table} ENGINE = {engines[table]} AS SELECT {columns} FROM file('{file}')"
        )
    database.query("OPTIMIZE TABLE orders FINAL")

    def answer(question: Question) -> list[Rows]:
        quantiles = "quantilesExactInclusive(0.5, 0.9)(spend)"
        parts = [
            (sql, database.query(sql.replace("QUANTILES", quantiles), "JSONCompactEachRow").bytes())
            for sql in question.sql
        ]
        return [
            [tuple(json.loads(line)) for line in rows.splitlines()]
            for sql, rows in parts
            if sql.startswith("SELECT")
        ]

    return answer


PEERS = {"DuckDB": duckdb_peer, "Polars": polars_peer, "ClickHouse": clickhouse_peer}
