"""Times funnels, cohorts and products beside the peers, and holds their answers equal.

Usage: journeys.py FOLDER [RUNS], where FOLDER holds what `generate journeys` wrote.
Each run asks of a new range, crowd or product. The peers have whole-number ids, rows sorted by user and
time, and each order's number and each user's first day worked out ahead.
"""

import datetime
import json
import shlex
import statistics
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import duckdb
import polars as pl
from chdb import session
from engines import Batch, timed
from questions import LAST_DAY, Rows, cents

DAY = 86_400
ALL = ["--least", "1", "--values", "20"]


@dataclass
class Case:
    words: list[str]
    read: Callable[[Any], Rows]
    # For each peer that can answer it.
    sql: dict[str, str]
    polars: Callable[[dict[str, pl.LazyFrame]], pl.LazyFrame] | None = None


def funnel(days: int, run: int) -> Case:
    first = datetime.date(2026, 1, 2) + datetime.timedelta(run)
    last = first + datetime.timedelta(days - 1)
    steps = [f"type = 'view' AND ts BETWEEN '{first}' AND '{last}'", "type = 'cart'", "type = 'buy'"]
    start, end = (f"toDateTime('{day}', 'UTC')" for day in (first, last + datetime.timedelta(1)))
    levels = (
        f"SELECT windowFunnel({DAY})(ts, type = 'view' AND ts < {end}, type = 'cart', type = 'buy') AS level "
        f"FROM events WHERE ts >= {start} AND ts < {end} + {DAY} GROUP BY id"
    )
    return Case(
        ["funnel", "--within=1 day", *(f"--step=events WHERE {step}" for step in steps)],
        lambda reply: [tuple(step["users"] for step in reply["steps"])],
        {"ClickHouse": f"SELECT countIf(level > 0), countIf(level > 1), countIf(level > 2) FROM ({levels})"},
    )


def crowd(run: int) -> tuple[list[str], str, pl.Expr]:
    """About half of the buyers."""
    least = 150 + run
    members = f"id IN (SELECT id FROM users WHERE spend > {least * 100})"
    return ["--crowd", f"SUM(lines.gmv) > {least}"], members, pl.col("spend") > least * 100


def among(frames: dict[str, pl.LazyFrame], table: str, test: pl.Expr) -> pl.LazyFrame:
    return frames[table].join(frames["users"].filter(test).select("id"), on="id", how="semi")


def both(sql: str, **own: tuple[str, str]) -> dict[str, str]:
    """`own` has each word that the two spell differently."""
    names = ("DuckDB", "ClickHouse")
    return {name: sql.format(**{key: ways[at] for key, ways in own.items()}) for at, name in enumerate(names)}


def ladder(run: int) -> Case:
    flags, members, test = crowd(run)
    figures = "nth, count(*), {median}(gap), count(*) FILTER (WHERE gap <= 60)"
    return Case(
        ["ladder", *flags, "--table=lines"],
        lambda reply: [
            (rung["order"], rung["users"], float(rung["median_days"]), rung["users_within"])
            for rung in reply["orders"][1:]
        ],
        both(
            f"SELECT {figures} FROM orders WHERE nth BETWEEN 2 AND 10 AND {members} GROUP BY nth",
            median=("median", "quantileExactInclusive(0.5)"),
        ),
        lambda frames: (
            among(frames, "orders", test)
            .filter(pl.col("nth").is_between(2, 10))
            .group_by("nth")
            .agg(pl.len(), pl.median("gap"), soon=(pl.col("gap") <= 60).sum())
        ),
    )


def cohorts(run: int) -> Case:
    flags, members, test = crowd(run)

    def read(reply: Any) -> Rows:
        cells = [(int(cell["cohort"][5:7]), cell["age"], cents(cell["spend"])) for cell in reply["cohorts"]]
        before = {(cohort, age + 1): spend for cohort, age, spend in cells}
        return [(cohort, cohort + age, spend - before.get((cohort, age), 0)) for cohort, age, spend in cells]

    return Case(
        ["cohorts", *flags, "--table=lines"],
        read,
        both(f"SELECT cohort, month, sum(gmv) FROM lines WHERE {members} GROUP BY cohort, month"),
        lambda frames: among(frames, "lines", test).group_by("cohort", "month").agg(pl.sum("gmv")),
    )


def ranked(reply: Any, key: str) -> Rows:
    """Products that tie may differ, so only the first figure of each is compared."""
    return [(row[key],) for row in reply["products"]]


def products(run: int) -> Case:
    flags, members, test = crowd(run)
    totals = f"SELECT count(DISTINCT id) AS n, sum(gmv) AS s FROM lines WHERE {members} GROUP BY product"
    return Case(
        ["products", *flags, "--column=product", "--sort=users", *ALL],
        lambda reply: ranked(reply, "users"),
        both(f"SELECT n, s FROM ({totals}) AS totals ORDER BY n DESC LIMIT 20"),
        lambda frames: (
            among(frames, "lines", test)
            .group_by("product")
            .agg(n=pl.col("id").n_unique(), s=pl.sum("gmv"))
            .top_k(20, by="n")
            .select("n", "s")
        ),
    )


def bought_with(run: int) -> Case:
    pairs = f"lines AS other JOIN (SELECT * FROM lines WHERE product = {run}) AS own ON other.id = own.id"
    is_next = f"other.second > own.second AND other.second <= own.second + {60 * DAY}"
    users = "count(DISTINCT other.id)"
    figures = f"{users} AS n, {users} FILTER (WHERE other.nth = own.nth) AS o, {users} FILTER (WHERE {is_next}) AS x"

    def polars(frames: dict[str, pl.LazyFrame]) -> pl.LazyFrame:
        own = frames["lines"].filter(pl.col("product") == run).select("id", "nth", "second")
        wait, ids = pl.col("second") - pl.col("second_right"), pl.col("id")
        return (
            frames["lines"]
            .join(own, on="id")
            .filter(pl.col("product") != run)
            .group_by("product")
            .agg(
                n=ids.n_unique(),
                o=ids.filter(pl.col("nth") == pl.col("nth_right")).n_unique(),
                x=ids.filter(wait.is_between(1, 60 * DAY)).n_unique(),
            )
            .top_k(20, by="x")
            .select("x", "n", "o")
        )

    totals = f"SELECT {figures} FROM {pairs} WHERE other.product <> {run} GROUP BY other.product"
    return Case(
        ["bought-with", f"p{run}", "--column=product", "--sort=next", *ALL],
        lambda reply: ranked(reply, "next"),
        both(f"SELECT x, n, o FROM ({totals}) AS totals ORDER BY x DESC LIMIT 20"),
        polars,
    )


def first_products(run: int) -> Case:
    flags, _, test = crowd(run)
    firsts = "(SELECT DISTINCT id, product FROM lines WHERE nth = 1) AS firsts JOIN users USING (id)"
    figures = "count(*) AS n, count(*) FILTER (WHERE orders > 1) AS r, avg(early) AS v"
    totals = f"SELECT {figures} FROM {firsts} WHERE spend > {(150 + run) * 100} GROUP BY product"
    return Case(
        ["first-products", *flags, "--column=product", *ALL],
        lambda reply: ranked(reply, "customers"),
        both(f"SELECT n, r, v FROM ({totals}) AS totals ORDER BY n DESC LIMIT 20"),
        lambda frames: (
            frames["lines"]
            .filter(pl.col("nth") == 1)
            .select("id", "product")
            .unique()
            .join(frames["users"].filter(test), on="id")
            .group_by("product")
            .agg(n=pl.len(), r=(pl.col("orders") > 1).sum(), v=pl.mean("early"))
            .top_k(20, by="n")
            .select("n", "r", "v")
        ),
    )


CASES: dict[str, tuple[int, Callable[[int], Case]]] = {
    "Funnel of three steps, a new range of 30 days": (20, partial(funnel, 30)),
    "Funnel of three steps, a new range of 330 days": (20, partial(funnel, 330)),
    "Order ladder of a new crowd": (10, ladder),
    "Cohort value of a new crowd": (10, cohorts),
    "What a new crowd buys": (10, products),
    "Bought with a new product": (10, bought_with),
    "First products of a new crowd": (10, first_products),
}
TABLES = {"events": "id, ts", "lines": "id, second", "orders": "id, nth", "users": "id"}


def prepare(folder: Path) -> duckdb.DuckDBPyConnection:
    database = duckdb.connect()
    database.sql("SET enable_progress_bar = false")
    if not (folder / "users.parquet").exists():
        events, lines = (f"read_csv('{folder}/{name}.csv')" for name in ("events", "lines"))
        database.sql(f"""
            CREATE TABLE ids AS SELECT uid, row_number() OVER ()::UINTEGER AS id
                FROM (SELECT uid FROM {events} UNION SELECT uid FROM {lines});
            CREATE VIEW events AS SELECT id, ts, type FROM {events} JOIN ids USING (uid);
            CREATE TABLE lines AS SELECT id, epoch(ts)::INTEGER AS second, ts::DATE AS day,
                month(ts)::UTINYINT AS month, min(month(ts)::UTINYINT) OVER (PARTITION BY id) AS cohort,
                dense_rank() OVER (PARTITION BY id ORDER BY ts, order_id[2:]::INTEGER)::INTEGER AS nth,
                product[2:]::INTEGER AS product, round(gmv * 100)::BIGINT AS gmv,
                min(ts::DATE) OVER (PARTITION BY id) AS began
                FROM {lines} JOIN ids USING (uid);
            CREATE VIEW orders AS SELECT id, nth, sum(gmv)::BIGINT AS gmv,
                (min(day) - lag(min(day)) OVER (PARTITION BY id ORDER BY nth))::INTEGER AS gap
                FROM lines GROUP BY id, nth;
            CREATE VIEW users AS SELECT id, sum(gmv)::BIGINT AS spend, max(nth) AS orders,
                (sum(gmv) FILTER (day < began + 90 AND began + 89 <= DATE '{LAST_DAY}'))::BIGINT AS early
                FROM lines GROUP BY id;
        """)
        for table, order in TABLES.items():
            database.sql(f"FROM {table} ORDER BY {order}").write_parquet(str(folder / f"{table}.parquet"))
        database.close()
        return prepare(folder)
    for table in list(TABLES)[1:]:
        database.sql(f"CREATE TABLE {table} AS FROM '{folder}/{table}.parquet'")
    return database


def clickhouse(folder: Path) -> Callable[[str], Rows]:
    database = session.Session()
    database.query("SET output_format_json_quote_64bit_integers = 0")
    own = {"ts": "toDateTime(assumeNotNull(ts), 'UTC')", "gap": "gap", "early": "early"}
    own["type"] = "CAST(assumeNotNull(type) AS Enum('view', 'cart', 'buy'))"
    for table, order in TABLES.items():
        file = folder / f"{table}.parquet"
        columns = [
            f"{own.get(name, f'assumeNotNull({name})')} AS {name}" for name in pl.read_parquet_schema(file)
        ]
        rows = f"SELECT {', '.join(columns)} FROM file('{file}')"
        database.query(f"CREATE TABLE {table} ENGINE = MergeTree ORDER BY ({order}) AS {rows}")
        database.query(f"OPTIMIZE TABLE {table} FINAL")
    return lambda sql: [
        tuple(json.loads(line)) for line in database.query(sql, "JSONCompactEachRow").bytes().splitlines()
    ]


def main() -> None:
    folder, runs = Path(sys.argv[1]).resolve(), int(sys.argv[2]) if len(sys.argv) > 2 else 7
    project = folder / "journeys.crowdlens"
    is_new = not project.exists()
    ours = Batch(project)
    for table, flags in {"lines": "--amount gmv --order order_id", "events": ""}.items():
        if is_new:
            ours.ask(
                f"import {shlex.quote(str(folder / table))}.csv --kind activity --uid uid --date ts {flags}"
            )
    ours.close()
    duck, house, ours = prepare(folder), clickhouse(folder), Batch(project)
    frames = {table: pl.read_parquet(folder / f"{table}.parquet").lazy() for table in list(TABLES)[1:]}

    def answer(peer: str, case: Case) -> Rows:
        if peer == "Polars" and case.polars:
            return case.polars(frames).collect().rows()
        return duck.execute(case.sql[peer]).fetchall() if peer == "DuckDB" else house(case.sql[peer])

    print("| Question | First, ms | Then, ms | Fastest peer, ms | Times as fast | Goal |")
    print("| --- | --- | --- | --- | --- | --- |")
    for title, (goal, make) in CASES.items():
        times: dict[str, list[float]] = {}
        for case in map(make, range(runs + 1)):
            seconds, reply = ours.ask(shlex.join(case.words))
            times.setdefault("Crowdlens", []).append(seconds * 1000)
            expected = sorted(case.read(reply))
            for peer in [*case.sql, *(["Polars"] if case.polars else [])]:
                seconds, rows = timed(partial(answer, peer, case))
                times.setdefault(peer, []).append(seconds * 1000)
                if sorted(row[: len(expected[0])] for row in rows) != expected:
                    sys.exit(f"{title}: {peer} gives {sorted(rows)[:5]}, and Crowdlens {expected[:5]}")
        first = times["Crowdlens"][0]
        medians = {name: statistics.median(each[1:]) for name, each in times.items()}
        own = medians.pop("Crowdlens")
        peer = min(medians, key=medians.__getitem__)
        lead = f"{medians[peer]:.0f} ({peer}) | {medians[peer] / own:.1f}"
        print(f"| {title} | {first:.0f} | {own:.1f} | {lead} | {goal} |", flush=True)
    print(f"\nPeak memory: {ours.gigabytes('VmHWM'):.2f} GB")
    ours.close()


if __name__ == "__main__":
    main()
