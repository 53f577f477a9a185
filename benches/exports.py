"""Times the second workload, which is shaped like a shop's exports, beside the peers, and holds their answers equal."""

import argparse
import datetime
import shlex
from collections.abc import Callable
from pathlib import Path

import chores
import journeys
import polars as pl
from cases import PEERS, Case, best, both, write_best_case
from compare import RUNS, WARM_UPS, milliseconds, print_table
from engines import Batch
from questions import cents


def ninety_days(run: int) -> tuple[str, pl.Expr]:
    """To follow the name of a date column."""
    first = datetime.date(2026, 2, 1) + datetime.timedelta(run * 17)
    last = first + datetime.timedelta(89)
    return f"BETWEEN '{first}' AND '{last}'", pl.col("day").is_between(first, last)


def email_contains(run: int) -> Case:
    part = ("belda", "corli", "finno", "harsen", "isgo", "jomar", "kaan", "rael", "nojo")[run]
    return Case(
        ["report", "--crowd", f"email LIKE '%{part}%'"],
        lambda reply: [(reply["users"],)],
        both(f"SELECT count(*) FROM users WHERE email LIKE '%{part}%'"),
        lambda frames: frames["users"].select(pl.col("email").str.contains(part, literal=True).sum()),
    )


def each_product(run: int) -> Case:
    days, in_days = ninety_days(run)
    return Case(
        ["activity", "--table=lines", "--by=product", "--where", f"ts {days}"],
        lambda reply: [(int(row["key"][0][1:]), row["users"], row["rows"]) for row in reply["groups"]],
        both(f"SELECT product, count(DISTINCT id), count(*) FROM sales WHERE day {days} GROUP BY product"),
        lambda frames: (
            frames["sales"].filter(in_days).group_by("product").agg(pl.col("id").n_unique(), pl.len())
        ),
    )


def three_orders(run: int) -> Case:
    days, in_days = ninety_days(run)
    return Case(
        ["report", "--crowd", f"ORDERS(lines.*) FILTER (WHERE ts {days}) >= 3"],
        lambda reply: [(reply["users"],)],
        both(
            f"SELECT count(*) FROM (SELECT id FROM dated_orders WHERE day {days} GROUP BY id HAVING count(*) >= 3)"
        ),
        lambda frames: (
            frames["dated_orders"].filter(in_days).group_by("id").len().select((pl.col("len") >= 3).sum())
        ),
    )


def category_spend(run: int) -> Case:
    days, in_days = ninety_days(run)
    rows = f"sales WHERE day {days} AND category = {run}"
    return Case(
        [
            "report",
            "--crowd",
            f"SUM(lines.gmv) FILTER (WHERE ts {days} AND category = 'Category {run}') > 100",
        ],
        lambda reply: [(reply["users"],)],
        both(f"SELECT count(*) FROM (SELECT id FROM {rows} GROUP BY id HAVING sum(gmv) > 10000)"),
        lambda frames: (
            frames["sales"]
            .filter(in_days & (pl.col("category") == run))
            .group_by("id")
            .agg(pl.sum("gmv"))
            .select((pl.col("gmv") > 10_000).sum())
        ),
    )


def buyers_by_brand(run: int) -> Case:
    buyers = f"COUNT(lines.*) FILTER (WHERE category = 'Category {run}') > 0"
    rows = f"sales WHERE id IN (SELECT id FROM sales WHERE category = {run})"
    return Case(
        ["activity", "--table=lines", "--by=brand", "--sum=gmv", "--crowd", buyers],
        lambda reply: [
            (int(row["key"][0].split()[1]), row["users"], row["rows"], cents(row["sum"]))
            for row in reply["groups"]
        ],
        both(f"SELECT brand, count(DISTINCT id), count(*), sum(gmv) FROM {rows} GROUP BY brand"),
        lambda frames: (
            frames["sales"]
            .join(frames["sales"].filter(pl.col("category") == run).select("id"), on="id", how="semi")
            .group_by("brand")
            .agg(pl.col("id").n_unique(), pl.len(), pl.sum("gmv"))
        ),
    )


CASES: dict[str, tuple[int, Callable[[int], Case]]] = {
    "E-mail contains a new text": (1, email_contains),
    "Users and rows for each of 50,000 products, in a new 90 days": (4, each_product),
    "Three orders or more in a new 90 days": (10, three_orders),
    "Spend on a looked-up category in a new 90 days": (10, category_spend),
    "A category's buyers, by brand": (20, buyers_by_brand),
    **journeys.CASES,
}


def time_questions(folder: Path, project: Path, peers: list[str], only: str) -> None:
    rows = {
        title: [make(run) for run in range(WARM_UPS + RUNS)]
        for title, (_, make) in CASES.items()
        if only in title
    }
    batch = Batch(project)
    replies = {title: [batch.ask(shlex.join(case.words)) for case in cases] for title, cases in rows.items()}
    peak = batch.gigabytes("VmHWM")
    batch.close()

    theirs: dict[str, dict[str, float]] = {title: {} for title in rows}
    for name in peers:
        peer = PEERS[name](folder)
        for title, cases in rows.items():
            answers = [answer for answer in map(peer, cases) if answer]
            for case, (_, reply), (_, answer) in zip(cases, replies[title], answers, strict=False):
                expected = sorted(case.read(reply))
                if sorted(row[: len(expected[0])] for row in answer) != expected:
                    raise SystemExit(
                        f"{title}: {name} gives {sorted(answer)[:5]}, and Crowdlens {expected[:5]}"
                    )
            if answers:
                theirs[title][name] = milliseconds([seconds for seconds, _ in answers])
        del peer

    table = []
    for title, times in theirs.items():
        first, own = replies[title][0][0] * 1000, milliseconds([seconds for seconds, _ in replies[title]])
        others = [f"{times[name]:.0f}" if name in times else "" for name in peers]
        ratio = f"{min(times.values()) / own:.1f}×" if times else ""
        table.append([title, f"{first:.0f}", f"{own:.1f}", *others, ratio, f"{CASES[title][0]}×"])
    print_table(["Question, in ms", "The first", "Crowdlens", *peers, "Ratio", "Goal"], table)
    print(f"Peak memory of the questions: {peak:.2f} GB\n", flush=True)


def main() -> None:
    parts = ["questions", "imports", "chores"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds what `generate exports` wrote")
    parser.add_argument("--parts", nargs="*", default=parts, choices=parts)
    parser.add_argument("--peers", nargs="*", default=list(PEERS), choices=list(PEERS))
    parser.add_argument("--only", default="", help="only the questions whose title holds this text")
    options = parser.parse_args()
    folder = options.folder.resolve()
    project, database = folder / "exports.crowdlens", folder / "exports.duckdb"
    files = [folder / f"{table}.csv" for table in chores.ROLES]
    if not project.exists():
        chores.import_ours(project, files)
    if "questions" in options.parts:
        if options.peers and not best(folder, "users").exists():
            write_best_case(folder)
        time_questions(folder, project, options.peers, options.only)
    if "imports" in options.parts:
        header = ["Import of the order lines, in s", "Crowdlens", "DuckDB", "Ratio", "Goal"]
        print_table(header, chores.time_formats(folder))
    if "chores" in options.parts:
        if not database.exists():
            chores.import_theirs(database, files)
        header = ["From a fresh process, in processor seconds", "Crowdlens", "DuckDB", "Times DuckDB's"]
        print_table(header, chores.time_chores(folder, project, database))


if __name__ == "__main__":
    main()
