"""The benchmark's questions: for each, a command, SQL, a Polars query, and one shape for the answers."""

import datetime
import random
import shlex
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import polars as pl

Rows = list[tuple[Any, ...]]
LAST_DAY = datetime.date(2026, 12, 31)
DAY = datetime.timedelta(1)
FIRST_MONDAY = datetime.date(2025, 12, 29)
EDGES = (100, 300, 500)
ATTRIBUTES = ("gender", "province", "city", "level", "channel")


@dataclass
class Frames:
    users: pl.LazyFrame
    orders: pl.LazyFrame


@dataclass
class Question:
    """The peers answer in one or more parts, which are timed together."""

    command: str
    read: Callable[[Any], list[Rows]]
    sql: list[str]
    polars: Callable[[Frames], list[pl.LazyFrame]]


@dataclass
class Crowd:
    text: str
    expression: pl.Expr


def cents(amount: str) -> int:
    return int(Decimal(amount) * 100)


def command(*words: str) -> str:
    return shlex.join(words)


class Maker:
    """Makes questions, never the same crowd or date range twice."""

    def __init__(self, provinces: list[str], categories: list[str], uid_to_id: Callable[[str], int]) -> None:
        self.random = random.Random(2026)
        self.provinces, self.categories, self.uid_to_id = provinces, categories, uid_to_id
        self.used: set[object] = set()

    def fresh(self, make: Callable[[], Any]) -> Any:
        while (made := make()) in self.used:
            pass
        self.used.add(made)
        return made

    def crowd(self) -> Crowd:
        """About 1.2 million users."""
        random = self.random
        gender, provinces, low, high = self.fresh(
            lambda: (
                random.choice(("Male", "Female")),
                (self.provinces[0], *sorted(random.sample(self.provinces[1:10], 4))),
                random.randint(18, 24),
                random.randint(44, 54),
            )
        )
        text = f"gender = '{gender}' AND province IN {provinces} AND age BETWEEN {low} AND {high}"
        is_of_age = pl.col("age").is_between(low, high)
        return Crowd(text, (pl.col("gender") == gender) & pl.col("province").is_in(provinces) & is_of_age)

    def large_crowd(self) -> Crowd:
        """About 4 million users."""
        low, high = self.fresh(lambda: (self.random.randint(18, 26), self.random.randint(12, 18)))
        return Crowd(f"age BETWEEN {low} AND {low + high}", pl.col("age").is_between(low, low + high))

    def days(self, length: int) -> tuple[str, pl.Expr]:
        _, back = self.fresh(lambda: (("days", length), self.random.randint(0, 365 - length)))
        last = LAST_DAY - datetime.timedelta(back)
        first = last - datetime.timedelta(length - 1)
        return f"ds BETWEEN '{first}' AND '{last}'", pl.col("ds").is_between(first, last)

    def click(self, length: int | None) -> Question:
        crowd = self.crowd()
        days, in_days = self.days(length) if length else ("", pl.lit(True))
        measure = f"SUM(orders.gmv) FILTER (WHERE {days})" if length else "SUM(orders.gmv)"
        values = f"SELECT id, spend FROM users WHERE {crowd.text}"
        if length:
            members = f"id IN (SELECT id FROM users WHERE {crowd.text})"
            values = f"SELECT id, sum(gmv) AS spend FROM orders WHERE {days} AND {members} GROUP BY id"
        size = f"(SELECT count(*) FROM users WHERE {crowd.text})" if length else "count(*)"
        above = ", ".join(f"count(*) FILTER (WHERE spend > {edge * 100})" for edge in EDGES)

        def read(reply: Any) -> list[Rows]:
            counts = [part["users"] for part in reply["histogram"]]
            figures = (reply["users"], reply["measure"]["users"], cents(reply["measure"]["sum"]))
            top = [(self.uid_to_id(user["uid"]), cents(user["value"])) for user in reply["top"]]
            return [[figures + tuple(sum(counts[at + 1 :]) for at in range(len(EDGES)))], top]

        def polars(frames: Frames) -> list[pl.LazyFrame]:
            members = frames.users.filter(crowd.expression)
            spend = members.select("id", "spend")
            if length:
                rows = frames.orders.filter(in_days).join(members.select("id"), on="id", how="semi")
                spend = rows.group_by("id").agg(pl.col("gmv").cast(pl.Int64).sum().alias("spend"))
            column = pl.col("spend")
            above = [(column > edge * 100).sum().alias(str(edge)) for edge in EDGES]
            figures = spend.select(column.count().alias("valued"), column.sum(), *above)
            top = spend.top_k(100, by=["spend", "id"], reverse=[False, True])
            return [members.select(pl.len()).join(figures, how="cross"), top]

        return Question(
            command(
                "report",
                "--crowd",
                crowd.text,
                "--measure",
                measure,
                "--edges",
                "100,300,500",
                "--top",
                "100",
            ),
            read,
            [
                f"CREATE OR REPLACE TEMPORARY TABLE spends AS {values}",
                f"SELECT {size}, count(spend), sum(spend), {above} FROM spends",
                "SELECT id, spend FROM spends ORDER BY spend DESC NULLS LAST, id LIMIT 100",
            ],
            polars,
        )

    def count(self, rule: str, rows: tuple[str, pl.Expr], having: tuple[str, pl.Expr]) -> Question:
        """How many users' rows that pass `rows` satisfy `having`."""
        return Question(
            command("report", "--crowd", rule),
            lambda reply: [[(reply["users"],)]],
            [f"SELECT count(*) FROM (SELECT id FROM orders WHERE {rows[0]} GROUP BY id HAVING {having[0]})"],
            lambda frames: [
                frames.orders.filter(rows[1]).group_by("id").agg(ok=having[1]).select(pl.col("ok").sum())
            ],
        )

    def threshold(self) -> Question:
        days = self.days(30)
        having = ("sum(gmv) > 100000", pl.col("gmv").cast(pl.Int64).sum() > 100_000)
        return self.count(f"SUM(orders.gmv) FILTER (WHERE {days[0]}) > 1000", days, having)

    def halved(self) -> Question:
        _, back = self.fresh(lambda: ("halved", self.random.randint(0, 185)))
        last, middle, first = (LAST_DAY - datetime.timedelta(back + days) for days in (0, 90, 179))
        now, before = f"ds BETWEEN '{middle + DAY}' AND '{last}'", f"ds BETWEEN '{first}' AND '{middle}'"
        spend = "SUM(orders.gmv) FILTER (WHERE {})".format
        gmv, is_before = pl.col("gmv").cast(pl.Int64), pl.col("ds") <= middle
        # Spend now is under half of that before where twice the one less the other is negative: one sum for the peers.
        having = (
            f"sum(CASE WHEN ds <= '{middle}' THEN -gmv ELSE 2 * gmv END) < 0",
            pl.when(is_before).then(-gmv).otherwise(2 * gmv).sum() < 0,
        )
        rows = (f"ds BETWEEN '{first}' AND '{last}'", pl.col("ds").is_between(first, last))
        return self.count(f"{spend(now)} < 0.5 * {spend(before)}", rows, having)

    def distinct(self) -> Question:
        days = self.days(90)
        having = ("count(DISTINCT shop_id) >= 3", pl.col("shop_id").n_unique() >= 3)
        return self.count(f"COUNT(DISTINCT orders.shop_id) FILTER (WHERE {days[0]}) >= 3", days, having)

    def recency(self) -> Question:
        pair = self.fresh(lambda: tuple(sorted(self.random.sample(self.categories[:8], 2))))
        rows, cut = f"category IN {pair}", LAST_DAY - datetime.timedelta(90)
        having = (f"max(ds) < '{cut}'", pl.col("ds").max() < cut)
        rule = f"days_since(MAX(orders.ds) FILTER (WHERE {rows})) > 90"
        return self.count(rule, (rows, pl.col("category").is_in(pair)), having)

    def by_city(self) -> Question:
        crowd = self.large_crowd()
        return Question(
            command("report", "--crowd", crowd.text, "--measure", "SUM(orders.gmv)", "--by", "city"),
            lambda reply: [[(row["value"], row["users"], cents(row["sum"])) for row in reply["by"]["city"]]],
            [f"SELECT city, count(*), sum(spend) FROM users WHERE {crowd.text} GROUP BY city"],
            lambda frames: [
                frames.users.filter(crowd.expression).group_by("city").agg(pl.len(), pl.sum("spend"))
            ],
        )

    def by_category(self) -> Question:
        days, in_days = self.days(30)
        figures = (pl.col("id").n_unique(), pl.len(), pl.col("gmv").cast(pl.Int64).sum())
        return Question(
            command("activity", "--table", "orders", "--where", days, "--by", "category", "--sum", "gmv"),
            lambda reply: [
                [(row["key"][0], row["users"], row["rows"], cents(row["sum"])) for row in reply["groups"]]
            ],
            [
                f"SELECT category, count(DISTINCT id), count(*), sum(gmv) FROM orders WHERE {days} GROUP BY category"
            ],
            lambda frames: [frames.orders.filter(in_days).group_by("category").agg(*figures)],
        )

    def quantiles(self) -> Question:
        crowd, fractions = self.crowd(), (0.5, 0.9)
        quantiles = [pl.col("spend").quantile(at, "linear").alias(str(at)) for at in fractions]
        return Question(
            command(
                "report", "--crowd", crowd.text, "--measure", "SUM(orders.gmv)", "--quantiles", "0.5,0.9"
            ),
            lambda reply: [
                [tuple(float(Decimal(value) * 100) for value in reply["measure"]["quantiles"].values())]
            ],
            [f"SELECT q[1], q[2] FROM (SELECT QUANTILES AS q FROM users WHERE {crowd.text})"],
            lambda frames: [frames.users.filter(crowd.expression).select(quantiles)],
        )

    def compared(self) -> Iterator[tuple[str, int, Callable[[], Question]]]:
        """Each row of the table, its goal, and how to make one of its questions."""
        yield "Click: a new crowd's size, sum, bins and top 100", 15, lambda: self.click(None)
        yield "The same over a new range of 30 days", 25, lambda: self.click(30)
        yield "The same over a new range of 300 days", 25, lambda: self.click(300)
        yield "How many spent over 1,000 in a new range of 30 days", 35, self.threshold
        yield "Whose spend has halved, over two new ranges of 90 days", 20, self.halved
        yield "A crowd of 4 million: users and sum by city", 7, self.by_city
        yield "UV, PV and sum by category over 30 days", 25, self.by_category
        yield "Distinct: bought in 3 shops or more in 90 days", 10, self.distinct
        yield "Recency: nothing in two categories for 90 days", 10, self.recency
        yield "Quantiles: a new crowd's median and 90th percentile", 6, self.quantiles
