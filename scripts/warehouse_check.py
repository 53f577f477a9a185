"""Holds random crowds equal in Crowdlens and on DuckDB, PostgreSQL and ClickHouse. Run by warehouse.sh."""

import argparse
import csv
import io
import json
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import duckdb
from chdb import session
from warehouse_data import Maker, Table, literal, name

# Runs a statement, and gives the first column of its rows.
Engine = Callable[[str], list[str]]

TYPES = {
    "duckdb": {"number": "DOUBLE", "date": "DATE", "time": "TIMESTAMP"},
    "postgres": {"number": "numeric", "date": "date", "time": "timestamp"},
    "clickhouse": {"number": "Float64", "date": "Date", "time": "DateTime('UTC')"},
}


class Project:
    """One `crowdlens-cli batch`."""

    def __init__(self, cli: str, folder: Path) -> None:
        self.folder = folder
        command = [cli, "batch", str(folder / "check.crowdlens")]
        pipe, quiet = subprocess.PIPE, subprocess.DEVNULL
        self.process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=quiet, encoding="utf-8")

    def run(self, *words: str) -> dict[str, Any]:
        assert self.process.stdin and self.process.stdout
        print(shlex.join(words), file=self.process.stdin, flush=True)
        reply: dict[str, Any] = json.loads(self.process.stdout.readline())
        if "error" in reply:
            sys.exit(f"{shlex.join(words)}\n{reply['error']}")
        return reply

    def file(self, file_name: str, rows: list[list[str]]) -> str:
        with (self.folder / file_name).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(rows)
        return file.name

    def uids(self, *flags: str) -> list[str]:
        path = self.folder / "crowd.txt"
        self.run("export", "-o", str(path), *flags)
        return path.read_text(encoding="utf-8").splitlines()


def first_column(text: str) -> list[str]:
    return [row[0] for row in csv.reader(io.StringIO(text))]


def engines(psql: str, socket: str) -> dict[str, Engine]:
    duck, house = duckdb.connect(), session.Session()

    def postgres(sql: str) -> list[str]:
        login = ["-h", socket, "-p", "5432", "-U", "checker", "-d", "postgres"]
        command = [psql, *login, "-X", "-q", "-t", "--csv", "-v", "ON_ERROR_STOP=1"]
        done = subprocess.run(command, input=sql, capture_output=True, encoding="utf-8", check=False)
        if done.returncode:
            raise RuntimeError(done.stderr)
        return first_column(done.stdout)

    return {
        "duckdb": lambda sql: [row[0] for row in duck.execute(sql).fetchall()],
        "postgres": postgres,
        "clickhouse": lambda sql: first_column(house.query(sql, "CSV").bytes().decode()),
    }


def load(table: Table, dialect: str, engine: Engine) -> None:
    """Blank text is empty text, as many warehouses have it."""
    types, is_house = TYPES[dialect], dialect == "clickhouse"
    columns = ["line integer PRIMARY KEY" if dialect == "postgres" else "line INTEGER"]
    for column, kind in table.columns:
        sql_type = f"Nullable({types[kind]})" if is_house and kind in types else types.get(kind, "TEXT")
        columns.append(f"{name(column)} {sql_type}")
    rows = []
    for line, row in enumerate(table.rows):
        pairs = zip(row, table.columns, strict=True)
        cells = ["NULL" if kind in types and not cell else literal(cell) for cell, (_, kind) in pairs]
        rows.append(", ".join([str(line), *cells]))
    create = f"CREATE TABLE {name(table.name)} ({', '.join(columns)}){' ENGINE = Memory' if is_house else ''}"
    for sql in (create, f"INSERT INTO {name(table.name)} VALUES ({'), ('.join(rows)})"):
        engine(sql.replace("\\", "\\\\") if is_house else sql)
    if dialect == "postgres":
        # It fills gaps in earlier pages, and FIRST and LATEST settle ties by the order of the rows.
        engine(f"CLUSTER {name(table.name)} USING {name(table.name + '_pkey')}")


def prepare(project: Project, maker: Maker, warehouses: dict[str, Engine]) -> None:
    for number, table in enumerate(maker.tables()):
        path = project.file(f"{number}.csv", [[column for column, _ in table.columns], *table.rows])
        project.run("import", path, "--table", table.name, *table.flags)
        for dialect, engine in warehouses.items():
            load(table, dialect, engine)
    project.run("save", "it's a list", "--list", project.file("uids.csv", [[uid] for uid in maker.uids[::3]]))
    addresses = [[f"{uid}@Mail.example"] for uid in maker.uids[:40]]
    project.run("save", "mailed", "--list", project.file("mails.csv", addresses), "--match", "mail")
    maker.saved = ["it's a list", "mailed"]
    for saved in ("first", "second"):
        project.run("save", saved, "--crowd", maker.tree(1))
        maker.saved.append(saved)
    project.uids("--crowd", "age < 24", "--hold-out", "30%")


def differences(
    project: Project, warehouses: dict[str, Engine], flags: list[str], expected: list[str]
) -> int:
    found = 0
    for dialect, engine in warehouses.items():
        sql = project.run("sql", "--dialect", dialect, *flags)["sql"]
        try:
            uids = engine(sql)
            fault = (
                f"differs in {sorted(set(uids) ^ set(expected))}" if sorted(uids) != sorted(expected) else ""
            )
        except (RuntimeError, duckdb.Error) as error:
            fault = str(error)[:400]
        if fault:
            print(f"{dialect}: {shlex.join(flags)}\n  {fault}")
            found += 1
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for flag in ("--cli", "--psql", "--socket"):
        parser.add_argument(flag, required=True)
    parser.add_argument("--crowds", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    maker, warehouses = Maker(options.seed), engines(options.psql, options.socket)
    faults, sizes = 0, set()
    with tempfile.TemporaryDirectory() as folder:
        project = Project(options.cli, Path(folder))
        prepare(project, maker, warehouses)
        for number in range(options.crowds):
            if number == options.crowds // 2:
                # New York's clocks change on one of the logs' days.
                for table, zone in {
                    "events": "America/New_York",
                    "clicks": "UTC",
                    "orders": "+00:30",
                }.items():
                    project.run("table", table, "--zone", zone)
            if number == options.crowds * 3 // 4:
                project.run(
                    "save", "never", "--crowd", "SUM(orders.gmv) FILTER (WHERE days_since(order) < 30) > 100"
                )
                project.run("never-contact", "never")
            flags = [
                "--crowd",
                maker.on_sequence() if number % 5 == 0 else maker.tree(number % 3),
                *(["--as-of", maker.day()] if number % 4 == 0 else []),
            ]
            expected = project.uids("--no-record", *flags)
            sizes.add(len(expected))
            faults += differences(project, warehouses, flags, expected)
        # The warehouses go on holding those whom the project forgets.
        project.run("never-contact", "it's a list")
        project.run("forget", *(f"--uid={uid}" for uid in maker.uids[:30:2]))
        faults += differences(project, warehouses, [], project.uids("--no-record"))
        project.process.communicate()
    print(
        f"{options.crowds} crowds of {len(sizes)} different sizes on {', '.join(warehouses)}: {faults} faults"
    )
    sys.exit(1 if faults else 0)


if __name__ == "__main__":
    main()
