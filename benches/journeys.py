"""The second workload's questions on funnels, cohorts and products. Each run has a new range, crowd or product."""

import datetime
from collections.abc import Callable
from functools import partial
from typing import Any

import polars as pl
from cases import Case, both
from questions import Rows, cents

DAY = 86_400
ALL = ["--least", "1", "--values", "20"]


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
        both(
            f"SELECT cohort, month, sum(gmv) FROM sales WHERE cohort <= month AND {members} GROUP BY cohort, month"
        ),
        lambda frames: (
            among(frames, "sales", test)
            .filter(pl.col("cohort") <= pl.col("month"))
            .group_by("cohort", "month")
            .agg(pl.sum("gmv"))
        ),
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
