"""Times Crowdlens on other shapes of data than the main workload's, to find where it falls off."""

import shlex
import tempfile
from pathlib import Path
from statistics import median

import duckdb
from compare import print_table
from engines import Batch

ROWS, USERS = 5_000_000, 1_000_000
USER = f"hash(i) % {USERS}"
PLAIN = {
    "uid": f"'u' || {USER}",
    "ds": f"DATE '2026-01-01' + (i * 365 // {ROWS})::INTEGER",
    "category": "'c' || hash(i, 1) % 20",
    "gmv": "(hash(i, 2) % 50000 / 100)::DECIMAL(18, 2)",
}
# Each changes some of the plain columns, and may have options for writing the file.
SHAPES = [
    ("Plain", {}, ""),
    ("UUID uids", {"uid": f"md5(({USER})::TEXT)::UUID"}, ""),
    ("E-mail uids", {"uid": f"'Name.' || {USER} || '@example.com'"}, ""),
    ("Rows in no date order", {"ds": "DATE '2026-01-01' + (hash(i, 3) % 365)::INTEGER"}, ""),
    ("Quoted cells", {}, "(FORCE_QUOTE *)"),
    ("A column with a million values", {"category": "'c' || hash(i, 1) % 1000000"}, ""),
    ("One user with a million rows", {"uid": f"CASE WHEN i % 5 = 0 THEN 'u7' ELSE 'u' || {USER} END"}, ""),
    ("Amounts of 64 bits", {"gmv": "(hash(i, 2) >> 1)::HUGEINT * (1 - i % 2 * 2) * 0.01"}, ""),
    ("Parquet", {}, "(FORMAT parquet)"),
]


def write(file: Path, columns: dict[str, str], rows: range, options: str = "") -> None:
    cells = ", ".join(f"{sql} AS {name}" for name, sql in columns.items())
    source = f"range({rows.start}, {rows.stop}, {rows.step}) AS rows(i)"
    duckdb.sql(f"COPY (SELECT {cells} FROM {source}) TO '{file}' {options}")


def milliseconds(batch: Batch, lines: list[list[str]]) -> str:
    return f"{median(batch.ask(shlex.join(line))[0] for line in lines) * 1000:.1f}"


def report(crowd: str, *more: str) -> list[str]:
    return ["report", "--crowd", crowd, "--edges=100,300,500", "--top=100", *more]


def time_orders(title: str, project: Path, files: list[Path]) -> list[str]:
    """The import, and then in a new process the first answer, a click and a new range of dates."""
    batch = Batch(project)
    imported = sum(batch.ask(shlex.join(["import", str(file), "--table=orders"]))[0] for file in files)
    batch.close()
    batch = Batch(project)
    first = milliseconds(batch, [report("TRUE")])
    click = milliseconds(batch, [report(f"SUM(orders.gmv) > {900 + at}") for at in range(9)])
    ranges = [f"--measure=SUM(orders.gmv) FILTER (WHERE days_since(ds) < {30 + at})" for at in range(9)]
    ranged = milliseconds(batch, [report("TRUE", measure) for measure in ranges])
    batch.close()
    return [title, f"{imported:.2f}", first, click, ranged]


def time_rules(project: Path, folder: Path) -> list[list[str]]:
    batch, uids = Batch(project), folder / "uids.csv"
    write(uids, {"uid": "'u' || i"}, range(USERS))
    ten = [str(tuple(f"u{at * 10 + user}" for user in range(10))) for at in range(9)]
    rules = [
        " OR ".join(f"SUM(orders.gmv) BETWEEN {rule * 9}.{at} AND {rule * 9 + 1}" for rule in range(200))
        for at in range(9)
    ]
    rows = [
        ["A crowd of 10 uids", milliseconds(batch, [report(f"uid IN {users}") for users in ten])],
        ["A crowd of everyone", milliseconds(batch, [report("TRUE")] * 9)],
        ["200 new thresholds", milliseconds(batch, [report(crowd) for crowd in rules])],
        ["Saving a list of a million", milliseconds(batch, [["save", "L", "--list", str(uids)]])],
        [
            "A click within that list",
            milliseconds(batch, [report(f"list('L') AND SUM(orders.gmv) > {at}") for at in range(9)]),
        ],
    ]
    sheet = folder / "sheet.xlsx"
    columns = [
        f"--column={function}(orders.{column})"
        for function, column in [("SUM", "gmv"), ("MAX", "ds"), ("LATEST", "category")]
    ]
    rows += [
        [
            "A million users and three columns to xlsx",
            milliseconds(batch, [["export", "-o", str(sheet), *columns]]),
        ],
        ["Importing that sheet", milliseconds(batch, [["import", str(sheet), "--kind=users"]])],
    ]
    batch.close()

    wide, batch = folder / "wide.csv", Batch(folder / "wide.crowdlens")
    write(
        wide,
        {"uid": "'u' || i"} | {f"a{at}": f"'v' || hash(i, {at}) % 5" for at in range(1500)},
        range(20_000),
    )
    rows += [
        ["1,500 columns of 20,000 users: import", milliseconds(batch, [["import", str(wide)]])],
        [
            "A click on two new columns of those",
            milliseconds(
                batch, [["report", f"--crowd=a{at} = 'v1' AND a{at + 9} = 'v2'"] for at in range(9)]
            ),
        ],
        ["Their whole profile, the first time", milliseconds(batch, [["profile", "--crowd=a0 = 'v1'"]])],
    ]
    batch.close()
    return rows


def main(folder: Path) -> None:
    rows = []
    for at, (title, changes, options) in enumerate(SHAPES):
        file = folder / ("orders.parquet" if "parquet" in options else "orders.csv")
        write(file, PLAIN | changes, range(ROWS), options)
        rows.append(time_orders(title, folder / f"{at}.crowdlens", [file]))

    days = [folder / f"day{day}.csv" for day in range(365)]
    for day, file in enumerate(days):
        write(file, PLAIN, range(-(-day * ROWS // 365), -(-(day + 1) * ROWS // 365)))
    rows.append(time_orders("The plain rows in 365 daily imports", folder / "daily.crowdlens", days))
    write(folder / "small.csv", PLAIN, range(0, ROWS, ROWS // 10_000))
    rows.append(time_orders("10,000 rows", folder / "small.crowdlens", [folder / "small.csv"]))

    print_table(["Shape", "Import, s", "First answer, ms", "Click, ms", "New range, ms"], rows)
    print_table(["Other crowds and tables", "ms"], time_rules(folder / "0.crowdlens", folder))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
