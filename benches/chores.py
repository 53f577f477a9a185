"""The second workload's imports, and what a fresh process does with it, beside DuckDB."""

import os
import resource
import shlex
import shutil
import subprocess
import time
from functools import partial
from pathlib import Path
from statistics import median

import duckdb
from engines import PROGRAM, Batch, timed

ROLES = {
    "customers": "--kind=users --uid=uid",
    "lines": "--kind=activity --uid=uid --date=ts --amount=gmv --order=order_id",
    "products": "--kind=lookup --key=product",
    "events": "--kind=activity --uid=uid --date=ts",
}
# The lines in each format: its name, the options that DuckDB writes it with, and the goal.
FORMATS = {
    "lines.csv": ("CSV", "", 3),
    "lines.csv.gz": ("CSV in gzip", "(FORMAT csv)", 2),
    "lines.parquet": ("Parquet", "(FORMAT parquet)", 2),
    "lines.jsonl": ("JSON Lines", "(FORMAT json)", 2),
}
RUNS = 3


def import_ours(project: Path, files: list[Path]) -> None:
    project.unlink(missing_ok=True)
    batch = Batch(project)
    for file in files:
        batch.ask(f"import {shlex.quote(str(file))} {ROLES[file.name.split('.')[0]]}")
    batch.close()


def import_theirs(path: Path, files: list[Path]) -> None:
    path.unlink(missing_ok=True)
    with duckdb.connect(path) as database:
        database.sql("SET enable_progress_bar = false")
        for file in files:
            database.sql(f"CREATE TABLE {file.name.split('.')[0]} AS FROM '{file}'")
        database.sql("CHECKPOINT")


def time_formats(folder: Path) -> list[list[str]]:
    rows, scratch = [], folder / "scratch"
    for name, (title, options, goal) in FORMATS.items():
        file = folder / name
        if not file.exists():
            lines = f"read_csv('{folder}/lines.csv', types = {{'gmv': 'DECIMAL(18, 2)'}})"
            duckdb.sql(f"SET enable_progress_bar = false; COPY (FROM {lines}) TO '{file}' {options}")
        times = []
        for engine in (import_theirs, import_ours):
            os.sync()
            times.append(timed(partial(engine, scratch, [file]))[0])
            scratch.unlink()
        theirs, ours = times
        rows.append([title, f"{ours:.1f}", f"{theirs:.1f}", f"{theirs / ours:.1f}×", f"{goal}×"])
    return rows


def chores(folder: Path) -> dict[str, tuple[list[str], str]]:
    """Each as a command and as SQL. They are run in this order, on a copy of the project and of the database."""
    listed, changed, out = (folder / name for name in ("listed.csv", "changed.csv", "out.csv"))
    duckdb.sql(f"COPY (SELECT email FROM '{folder}/customers.csv' WHERE hash(uid) % 20 = 0) TO '{listed}'")
    order = f"FROM (FROM '{folder}/lines.csv' LIMIT 100) WHERE order_id = 'o7'"
    duckdb.sql(f"COPY (SELECT * REPLACE ((gmv + 1)::DECIMAL(18, 2) AS gmv) {order}) TO '{changed}'")
    [(uid,)] = duckdb.execute(f"SELECT uid FROM '{changed}' LIMIT 1").fetchall()
    holders = f"SELECT uid FROM customers WHERE lower(email) IN (SELECT lower(email) FROM '{listed}')"
    return {
        "One user's page": (
            ["user", str(uid)],
            ";".join(f"FROM {table} WHERE uid = '{uid}'" for table in ("customers", "lines", "events")),
        ),
        "Members sorted by e-mail": (
            ["members", "--sort=email", "--column=email"],
            "SELECT uid, email FROM customers ORDER BY lower(email) LIMIT 50",
        ),
        "An export with e-mails": (
            ["export", "-o", str(out), "--column=email"],
            f"COPY (SELECT uid, email FROM customers) TO '{out}'",
        ),
        "A Meta export": (
            ["export", "-o", str(out), "--format=meta", "--email=email"],
            f"COPY (SELECT sha256(lower(trim(email))) AS email FROM customers) TO '{out}'",
        ),
        "Saving a list of 100,000 e-mails": (
            ["save", "Listed", "--list", str(listed), "--match=email"],
            f"CREATE TABLE listed AS FROM '{listed}'; SELECT count(*) FROM ({holders})",
        ),
        "The spend of that list": (
            ["report", "--crowd=list('Listed')", "--measure=SUM(lines.gmv)"],
            f"SELECT count(DISTINCT uid), sum(gmv) FROM lines WHERE uid IN ({holders.replace(repr(str(listed)), 'listed')})",
        ),
        "Importing one changed order": (
            ["import", str(changed), "--table=lines", "--mode=update"],
            f"DELETE FROM lines WHERE order_id = 'o7'; INSERT INTO lines FROM '{changed}'",
        ),
    }


def processor_seconds_of_ours(project: Path, words: list[str]) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([str(PROGRAM), words[0], str(project), *words[1:]], check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def processor_seconds_of_theirs(path: Path, sql: str) -> float:
    """From opening the database to closing it: starting Python is not counted."""
    start = time.process_time()
    with duckdb.connect(path) as database:
        for statement in sql.split(";"):
            database.execute(statement).fetchall()
    return time.process_time() - start


def time_chores(folder: Path, project: Path, database: Path) -> list[list[str]]:
    ours, theirs, todo = folder / "scratch.crowdlens", folder / "scratch.duckdb", chores(folder)
    times: dict[str, list[tuple[float, float]]] = {title: [] for title in todo}
    for _ in range(RUNS):
        shutil.copy(project, ours)
        shutil.copy(database, theirs)
        for title, (words, sql) in todo.items():
            (folder / "out.csv").unlink(missing_ok=True)
            times[title].append(
                (processor_seconds_of_ours(ours, words), processor_seconds_of_theirs(theirs, sql))
            )
    ours.unlink()
    theirs.unlink()
    medians = {title: [median(side) for side in zip(*pairs, strict=True)] for title, pairs in times.items()}
    return [
        [title, f"{own:.2f}", f"{other:.2f}", f"{own / other:.1f}"] for title, (own, other) in medians.items()
    ]
