"""The benchmark's questions for the analysis tabs."""

import datetime
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import polars as pl
from questions import ATTRIBUTES, FIRST_MONDAY, LAST_DAY, Frames, Maker, Question, Rows, cents, command

SPEND = "SUM(orders.gmv)"


def profile(maker: Maker) -> Question:
    crowd = maker.crowd()

    def read(reply: Any) -> list[Rows]:
        shares = [row for row in reply["shares"] if row["users"]]
        return [
            [(row["value"], row["users"]) for row in shares if row["field"] == name] for name in ATTRIBUTES
        ]

    return Question(
        command(
            "profile",
            "--crowd",
            crowd.text,
            "--values",
            "400",
            *(f"--field={name}" for name in ATTRIBUTES),
        ),
        read,
        [
            f"CREATE OR REPLACE TEMPORARY TABLE members AS SELECT {', '.join(ATTRIBUTES)} FROM users WHERE {crowd.text}"
        ]
        + [f"SELECT {name}, count(*) FROM members GROUP BY {name}" for name in ATTRIBUTES],
        lambda frames: [frames.users.filter(crowd.expression).group_by(name).len() for name in ATTRIBUTES],
    )


def rfm(maker: Maker) -> Question:
    crowd, days, orders = maker.large_crowd(), (14, 30, 90, 180), (1, 2, 4, 8)

    def score(column: str, cuts: tuple[int, ...]) -> str:
        return " + ".join(f"CAST({column} > {cut} AS INTEGER)" for cut in cuts)

    def polars(frames: Frames) -> list[pl.LazyFrame]:
        recency = (5 - pl.sum_horizontal(pl.col("recency") > cut for cut in days)).alias("r")
        frequency = (1 + pl.sum_horizontal(pl.col("frequency") > cut for cut in orders)).alias("f")
        buyers = frames.users.filter(crowd.expression & (pl.col("frequency") > 0))
        return [buyers.group_by(recency, frequency).agg(pl.len(), pl.sum("spend"))]

    def read(reply: Any) -> list[Rows]:
        cells = [cell for cell in reply["cells"] if cell["users"]]
        return [
            [
                (cell["recency_score"], cell["other_score"], cell["users"], cents(cell["spend"]))
                for cell in cells
            ]
        ]

    scores = f"5 - ({score('recency', days)}) AS r, 1 + {score('frequency', orders)} AS f"
    return Question(
        command("rfm", "--crowd", crowd.text, "--recency-cuts", "14,30,90,180", "--cuts", "1,2,4,8"),
        read,
        [
            f"SELECT {scores}, count(*), sum(spend) FROM users WHERE {crowd.text} AND frequency > 0 GROUP BY r, f"
        ],
        polars,
    )


def retention(maker: Maker) -> Question:
    crowd = maker.crowd()

    def read(reply: Any) -> list[Rows]:
        cells = [cell for cell in reply["cohorts"] if cell["users"]]
        return [[(int(cell["cohort"][5:7]), int(cell["period"][5:7]), cell["users"]) for cell in cells]]

    def polars(frames: Frames) -> list[pl.LazyFrame]:
        members = frames.users.filter(crowd.expression).select("id", "cohort")
        rows = frames.orders.select("id", "month").join(members, on="id")
        return [rows.group_by("cohort", "month").agg(pl.col("id").n_unique())]

    rows = f"orders JOIN (SELECT id, cohort FROM users WHERE {crowd.text}) AS members USING (id)"
    sql = f"SELECT cohort, month, count(DISTINCT id) FROM {rows} GROUP BY cohort, month"
    return Question(command("retention", "--crowd", crowd.text), read, [sql], polars)


def overlaps(maker: Maker) -> Question:
    crowds = [maker.crowd(), maker.crowd(), maker.large_crowd()]

    def read(reply: Any) -> list[Rows]:
        return [
            [(way, region["users"]) for way, region in enumerate(reply["overlaps"], 1) if region["users"]]
        ]

    def polars(frames: Frames) -> list[pl.LazyFrame]:
        way = pl.sum_horizontal(crowd.expression.cast(pl.UInt8) * 2**at for at, crowd in enumerate(crowds))
        return [frames.users.group_by(way.alias("way")).len().filter(pl.col("way") > 0)]

    way = " + ".join(f"CASE WHEN {crowd.text} THEN {2**at} ELSE 0 END" for at, crowd in enumerate(crowds))
    sql = f"SELECT {way} AS way, count(*) FROM users GROUP BY way HAVING way > 0"
    return Question(command("compare", *(f"--crowd={crowd.text}" for crowd in crowds)), read, [sql], polars)


def cross(maker: Maker) -> Question:
    crowd = maker.crowd()
    return Question(
        command("cross", "--crowd", crowd.text, "--rows=province", "--columns=level", "--measure", SPEND),
        lambda reply: [
            [(cell["row"], cell["column"], cell["users"], cents(cell["sum"])) for cell in reply["cells"]]
        ],
        [
            f"SELECT province, level, count(*), sum(spend) FROM users WHERE {crowd.text} GROUP BY province, level"
        ],
        lambda frames: [
            frames.users.filter(crowd.expression).group_by("province", "level").agg(pl.len(), pl.sum("spend"))
        ],
    )


def trend(maker: Maker) -> Question:
    crowd = maker.crowd()

    def read(reply: Any) -> list[Rows]:
        weeks = [
            ((datetime.date.fromisoformat(row["period"]) - FIRST_MONDAY).days // 7, row)
            for row in reply["periods"]
        ]
        return [
            [(week, row["users"], row["rows"], cents(row["gmv"])) for week, row in weeks],
            [(week, row["new"]) for week, row in weeks if row["new"]],
        ]

    def polars(frames: Frames) -> list[pl.LazyFrame]:
        members = frames.users.filter(crowd.expression)
        rows = frames.orders.join(members.select("id"), on="id", how="semi")
        figures = (pl.col("id").n_unique(), pl.len(), pl.col("gmv").cast(pl.Int64).sum())
        return [
            rows.group_by("week").agg(*figures),
            members.drop_nulls("first_week").group_by("first_week").len(),
        ]

    rows = f"orders WHERE id IN (SELECT id FROM users WHERE {crowd.text})"
    sql = [
        f"SELECT week, count(DISTINCT id), count(*), sum(gmv) FROM {rows} GROUP BY week",
        f"SELECT first_week, count(*) FROM users WHERE {crowd.text} AND first_week IS NOT NULL GROUP BY first_week",
    ]
    return Question(command("trend", "--crowd", crowd.text, "--by=week", "--sum=gmv"), read, sql, polars)


def orders(maker: Maker) -> Question:
    """The peers work out three points of the curve, and Crowdlens all thirteen."""
    crowd, percents = maker.crowd(), (1, 10, 20)

    def read(reply: Any) -> list[Rows]:
        now, tops = reply["periods"][0], reply["concentration"]
        return [
            [(now["buyers"], now["orders"], now["repeat_buyers"], cents(now["spend"]))],
            [tuple(cents(top["sum"]) for top in tops if top["top_percent"] in percents)],
        ]

    def polars(frames: Frames) -> list[pl.LazyFrame]:
        members, count, spend = frames.users.filter(crowd.expression), pl.col("frequency"), pl.col("spend")
        tops = [spend.top_k((pl.len() * top + 99) // 100).sum().alias(str(top)) for top in percents]
        return [
            members.select(a=(count > 0).sum(), b=count.sum(), c=(count > 1).sum(), d=spend.sum()),
            members.select("spend").drop_nulls().select(tops),
        ]

    counts = "count(*) FILTER (WHERE frequency > 0), sum(frequency), count(*) FILTER (WHERE frequency > 1)"
    tops = ", ".join(f"sum(spend) FILTER (WHERE (place - 1) * 100 < total * {top})" for top in percents)
    places = "row_number() OVER (ORDER BY spend DESC) AS place, count(*) OVER () AS total"
    sql = [
        f"SELECT {counts}, sum(spend) FROM users WHERE {crowd.text}",
        f"SELECT {tops} FROM (SELECT spend, {places} FROM users WHERE {crowd.text} AND spend IS NOT NULL)",
    ]
    return Question(command("orders", "--crowd", crowd.text), read, sql, polars)


def movement(maker: Maker) -> Question:
    _, length = maker.fresh(lambda: ("recent", maker.random.randint(20, 40)))
    ends = (datetime.date(2026, 6, 30), LAST_DAY)
    ranges = [(last - datetime.timedelta(length - 1), last) for last in ends]
    before, after = (f"ds BETWEEN '{first}' AND '{last}'" for first, last in ranges)

    def polars(frames: Frames) -> list[pl.LazyFrame]:
        was, now = (pl.col("ds").is_between(*days) for days in ranges)
        users = frames.orders.filter(was | now).group_by("id").agg(was=was.any(), now=now.any())
        was, now = pl.col("was"), pl.col("now")
        return [users.select(a=(~was).sum(), b=(was & now).sum(), c=(~now).sum())]

    users = (
        f"SELECT max({before}) AS was, max({after}) AS now FROM orders WHERE {before} OR {after} GROUP BY id"
    )
    counts = ", ".join(f"count(*) FILTER (WHERE {way})" for way in ("NOT was", "was AND now", "NOT now"))
    crowd = f"COUNT(orders.*) FILTER (WHERE days_since(ds) < {length}) > 0"
    return Question(
        command("movement", "--crowd", crowd, f"--since={ends[0]}"),
        lambda reply: [[(reply["entered"], reply["stayed"], reply["left"])]],
        [f"SELECT {counts} FROM ({users})"],
        polars,
    )


def members(maker: Maker) -> Question:
    crowd, skip = maker.crowd(), 500_000

    def polars(frames: Frames) -> list[pl.LazyFrame]:
        members = frames.users.filter(crowd.expression).select("id", "city", "spend")
        return [members.sort("spend", "id", nulls_last=True).slice(skip, 50).select("id", "city")]

    return Question(
        command("members", "--crowd", crowd.text, "--sort", SPEND, "--column=city", f"--skip={skip}"),
        lambda reply: [[(maker.uid_to_id(user["uid"]), user["city"]) for user in reply["members"]]],
        [
            f"SELECT id, city FROM users WHERE {crowd.text} ORDER BY spend NULLS LAST, id LIMIT 50 OFFSET {skip}"
        ],
        polars,
    )


def compared(maker: Maker) -> Iterator[tuple[str, int, Callable[[], Question]]]:
    """Each row of the table, its goal, and how to make one of its questions."""
    titles = {
        profile: "Profile: a new crowd by five attributes",
        rfm: "RFM of a crowd of 4 million",
        retention: "Retention of a new crowd, by month",
        overlaps: "Overlaps of three new crowds",
        cross: "Cross-table of a new crowd, with sums",
        trend: "Weekly trend of a new crowd, new and returning",
        orders: "Order figures and concentration of a new crowd",
        movement: "Recent buyers who entered and left since June",
        members: "Members by spend, from row 500,000",
    }
    return ((title, 5 if make is cross else 10, partial(make, maker)) for make, title in titles.items())
