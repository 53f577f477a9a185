"""Holds random crowds equal in Crowdlens and as SQL on DuckDB, PostgreSQL and ClickHouse; and random reports and
exports equal in projects made from files, imported from those servers, and linked to them. Run by warehouse.sh."""

import argparse
import csv
import io
import json
import os
import re
import shlex
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import duckdb
from servers import PASSWORD, Postgres, Relay, Server, scratch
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

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        folder.mkdir()
        command = [os.environ["CROWDLENS_CLI"], "batch", str(folder / "check.crowdlens")]
        own = os.environ | {
            "CROWDLENS_PASSWORD": PASSWORD,
            "HOME": str(folder),
            "XDG_CONFIG_HOME": str(folder),
        }
        pipe, quiet = subprocess.PIPE, subprocess.DEVNULL
        self.process = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=quiet, env=own, encoding="utf-8"
        )

    def run(self, *words: str) -> dict[str, Any]:
        assert self.process.stdin and self.process.stdout
        print(shlex.join(words), file=self.process.stdin, flush=True)
        reply: dict[str, Any] = json.loads(self.process.stdout.readline())
        if "error" in reply:
            raise RuntimeError(f"{self.folder.name}: {shlex.join(words)}\n  {reply['error']}")
        return reply

    def file(self, file_name: str, rows: list[list[str]]) -> str:
        with (self.folder / file_name).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(rows)
        return file.name

    def uids(self, *flags: str) -> list[str]:
        path = self.folder / "crowd.txt"
        self.run("export", "-o", str(path), *flags)
        return path.read_text(encoding="utf-8").splitlines()

    def report(self, *flags: str) -> Any:
        """Without what a warehouse may order or spell otherwise: who is listed among ties, and letter case."""
        report = self.run("report", *flags)
        report["top"] = [
            user if user["value"] != report["top"][-1]["value"] else user["value"] for user in report["top"]
        ]
        report["top"].sort(key=str)
        return plain(report)

    def export(self, *flags: str) -> Any:
        """What it says, and the rows of its files in any order."""
        stem = flags[-1] if "--save" in flags else "out"
        reply = self.run("export", "-o", str(self.folder / f"{stem}.csv"), *flags)
        paths = [Path(file["path"]) for file in reply["files"]]
        rows = [sorted(map(plain, csv.reader(io.StringIO(path.read_text("utf-8-sig"))))) for path in paths]
        return reply | {"files": rows}


def plain(value: Any) -> Any:
    """A sample may have seen fewer decimals than a column has, and other spellings of its texts."""
    if isinstance(value, dict):
        return {key: plain(own) for key, own in value.items()}
    if isinstance(value, list):
        return [plain(own) for own in value]
    return (
        re.sub(r"(\.\d*?)0*$", r"\1", value).removesuffix(".").casefold() if isinstance(value, str) else value
    )


def on_duckdb(duck: duckdb.DuckDBPyConnection) -> Engine:
    return lambda sql: [row[0] for row in duck.execute(sql).fetchall()]


def first_column(server: Server) -> Engine:
    return lambda sql: [row[0] for row in csv.reader(io.StringIO(server.sql(sql)))]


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


def prepare(
    folder: Path, maker: Maker, servers: list[Server], warehouses: dict[str, Engine]
) -> list[Project]:
    """The first is made from files."""
    tables, projects = maker.tables(), [Project(folder / "files")]
    for number, table in enumerate(tables):
        path = projects[0].file(f"{number}.csv", [[column for column, _ in table.columns], *table.rows])
        projects[0].run("import", path, "--table", table.name, *table.flags)
        for dialect, engine in warehouses.items():
            load(table, dialect, engine)
    for server in servers:
        for how, flags in {"imported": [], "linked": ["--link", "--sample", "40%"]}.items():
            projects.append(Project(folder / f"{how} {server.scheme}"))
            for table in tables:
                projects[-1].run("import", server.url(), "--source", table.name, *table.flags, *flags)
    uids = projects[0].file("uids.csv", [[uid] for uid in maker.uids[::3]])
    mails = projects[0].file("mails.csv", [[f"{uid}@Mail.example"] for uid in maker.uids[:40]])
    on_each(projects, "save", "it's a list", "--list", uids)
    on_each(projects, "save", "mailed", "--list", mails, "--match", "mail")
    maker.saved = ["it's a list", "mailed"]
    for saved in ("first", "second"):
        on_each(projects, "save", saved, "--crowd", maker.tree(1))
        maker.saved.append(saved)
    for project in projects:
        project.uids("--crowd", "age < 24", "--hold-out", "30%")
    return projects


def on_each(projects: list[Project], *words: str) -> None:
    for project in projects:
        project.run(*words)


def disagreements(projects: list[Project], ask: Callable[..., Any], flags: list[str]) -> int:
    expected, found = ask(projects[0], *flags), 0
    for project in projects[1:]:
        try:
            answer = ask(project, *flags)
            keys = [key for key in expected | answer if answer.get(key) != expected.get(key)]
            fault = "\n  ".join(f"{key}: {answer.get(key)}, not {expected.get(key)}" for key in keys)
        except RuntimeError as error:
            fault = str(error).splitlines()[-1]
        if fault:
            print(f"{project.folder.name}: {ask.__name__} {shlex.join(flags)}\n  {fault[:1500]}")
            found += 1
    return found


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


def check(projects: list[Project], warehouses: dict[str, Engine], maker: Maker, crowds: int) -> int:
    project, faults, sizes = projects[0], 0, set()
    for number in range(crowds):
        if number == crowds // 2:
            # New York's clocks change on one of the logs' days.
            for table, zone in {"events": "America/New_York", "clicks": "UTC", "orders": "+00:30"}.items():
                on_each(projects, "table", table, "--zone", zone)
        if number == crowds * 3 // 4:
            never = "SUM(orders.gmv) FILTER (WHERE days_since(order) < 30) > 100"
            on_each(projects, "save", "never", "--crowd", never)
            on_each(projects, "never-contact", "never")
        crowd = maker.on_sequence() if number % 5 == 0 else maker.tree(number % 3)
        flags = ["--crowd", crowd, *(["--as-of", maker.day()] if number % 4 == 0 else [])]
        expected = project.uids("--no-record", *flags)
        sizes.add(len(expected))
        faults += differences(project, warehouses, flags, expected)
        if number % 7 == 0:
            faults += disagreements(projects, Project.report, [*flags, *maker.report()])
        if number % 7 == 3:
            faults += disagreements(projects, Project.export, [*flags, "--no-record", *maker.export()])
    for only in ("new", "left"):
        for crowd in ("age < 26", "age > 22"):
            faults += disagreements(
                projects, Project.export, ["--crowd", crowd, "--save", only, "--only", only]
            )
    # The warehouses go on holding those whom the project forgets.
    on_each(projects, "never-contact", "it's a list")
    on_each(projects, "forget", *(f"--uid={uid}" for uid in maker.uids[:30:2]))
    faults += differences(project, warehouses, [], project.uids("--no-record"))
    faults += disagreements(projects, Project.report, ["--top", "5"])
    faults += disagreements(projects, Project.export, ["--column", "mail"])
    print(f"{crowds} crowds of {len(sizes)} different sizes on {', '.join(warehouses)}: {faults} faults")
    return faults


def check_typed_files(folder: Path, duck: duckdb.DuckDBPyConnection, postgres: Server) -> int:
    """Nested fields, NaN and instants, on connections whose zone is neither the files' nor UTC."""
    rows = """SELECT * FROM (VALUES ('a', '2026-01-01 23:30:00-05:00', 'NaN', 'İstanbul'),
        ('b', '2026-07-02 01:00:00-04:00', '2', 'Oslo')) AS given(uid, paid_at, gmv, city)"""
    typed = f"SELECT uid, paid_at::timestamptz AS paid_at, gmv::float8 AS gmv, {{}} FROM ({rows}) AS own"
    nested, flat = typed.format("struct_pack(city) AS address"), typed.format('city AS "address.city"')
    duck.execute(f"SET TimeZone = 'Asia/Tokyo'; CREATE TABLE sales AS {nested}")
    duck.execute(f"COPY sales TO '{folder}/sales.parquet'; COPY ({rows}) TO '{folder}/sales.csv'")
    postgres.sql(f"ALTER DATABASE shop SET timezone = 'Asia/Tokyo'; CREATE TABLE sales AS {flat}")
    warehouses, faults = {"duckdb": on_duckdb(duck), "postgres": first_column(postgres)}, 0
    cases = [
        ("sales.parquet", [], "hour(paid_at) = 4 AND \"address.city\" = 'İstanbul' AND gmv IS NULL"),
        ("sales.parquet", ["--zone=America/Denver"], "paid_at = '2026-01-01' AND hour(paid_at) = 21"),
        ("sales.parquet", ["--zone=-03:00"], "paid_at = '2026-01-02' AND hour(paid_at) = 1"),
        ("sales.csv", [], "paid_at = '2026-01-01' AND hour(paid_at) = 23 OR hour(paid_at) = 0"),
    ]
    for at, (file, flags, test) in enumerate(cases):
        project = Project(folder / f"typed {at}")
        project.run("import", str(folder / file), "--kind", "activity", "--date", "paid_at", *flags)
        crowd = ["--crowd", f"COUNT(sales.*) FILTER (WHERE {test}) > 0"]
        faults += (project.uids(*crowd) != ["a"]) + differences(project, warehouses, crowd, ["a"])
        project.process.communicate()
    print(f"nested fields, NaN and instants: {faults} faults")
    return faults


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--crowds", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    maker, duck = Maker(options.seed), duckdb.connect()
    with scratch() as folder, Postgres(folder) as postgres, Relay(folder) as house:
        warehouses: dict[str, Engine] = {
            "duckdb": on_duckdb(duck),
            "postgres": first_column(postgres),
            "clickhouse": first_column(house),
        }
        projects = prepare(folder, maker, [postgres, house], warehouses)
        faults = check(projects, warehouses, maker, options.crowds)
        for project in projects:
            project.process.communicate()
        faults += check_typed_files(folder, duck, postgres)
    sys.exit(1 if faults else 0)


if __name__ == "__main__":
    main()
