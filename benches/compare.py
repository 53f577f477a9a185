"""Times Crowdlens beside DuckDB, Polars and ClickHouse in one run, and checks that their answers agree."""

import argparse
import os
import shlex
import shutil
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import analyses
import polars as pl
from engines import PEERS, Batch, import_into_duckdb, labels, timed, write_best_case
from questions import Maker, Question, Rows

WARM_UPS, RUNS = 2, 7


def print_table(header: list[str], rows: list[list[str]]) -> None:
    for cells in [header, ["---"] * len(header), *rows]:
        print("|", " | ".join(cells), "|")
    print(flush=True)


def comparable(parts: list[Rows]) -> list[Rows]:
    """In one order, and with the peers' interpolated floats cut to the digits that they have."""
    rounded = [
        [tuple(round(cell, 3) if isinstance(cell, float) else cell for cell in row) for row in rows]
        for rows in parts
    ]
    return [sorted(rows, key=lambda row: [(cell is None, cell) for cell in row]) for rows in rounded]


def milliseconds(times: list[float]) -> float:
    return median(times[WARM_UPS:]) * 1000


def sync_file(file: Path) -> None:
    with file.open("rb") as opened:
        os.fdatasync(opened.fileno())


def time_files(folder: Path, project: Path) -> list[list[str]]:
    """Imports both files into each engine, and leaves the peers' tables in `folder`."""
    theirs, scratch = folder / "workload.duckdb", folder / "scratch"
    for file in (theirs, project):
        file.unlink(missing_ok=True)
    their_import, database = timed(partial(import_into_duckdb, folder, theirs))
    their_size = theirs.stat().st_size
    their_export, _ = timed(lambda: database.sql("SELECT uid FROM users").write_csv(str(scratch)))
    their_sync, _ = timed(partial(sync_file, scratch))
    write_best_case(database, folder)
    database.close()
    theirs.unlink()
    os.sync()

    batch = Batch(project)
    our_import = sum(
        batch.ask(shlex.join(["import", str(folder / name)]))[0] for name in ("users.csv", "orders.csv")
    )
    peak, our_size = batch.gigabytes("VmHWM"), project.stat().st_size
    batch.close()

    def alone(file: Path, *words: str) -> float:
        """From starting the program to its reply."""
        start, batch = timed(partial(Batch, file))
        seconds, _ = batch.ask(shlex.join(words))
        batch.close()
        return start + seconds

    opening = alone(
        project, "report", "--crowd=gender = 'Male' AND age < 40", "--edges=100,300,500", "--top=100"
    )
    scratch.unlink()
    our_export = alone(project, "export", "-o", str(scratch), "--format=csv")
    shutil.copy(project, scratch)
    os.sync()
    one_day = alone(scratch, "import", str(folder / "next_day.csv"), "--table=orders")
    scratch.unlink()
    return [
        [
            "Import of both files, until durable",
            f"{our_import:.1f} s",
            f"{their_import:.1f} s",
            f"{their_import / our_import:.1f}×",
            "3×",
        ],
        [
            "Project file",
            f"{our_size / 1e6:.0f} MB",
            f"{their_size / 1e6:.0f} MB",
            f"{our_size / their_size:.2f}",
            "0.6",
        ],
        [
            "Export of all uids, from opening",
            f"{our_export:.2f} s",
            f"{their_export:.2f} s",
            f"{their_export / our_export:.1f}×",
            "2×",
        ],
        [
            "The same, with DuckDB's file synced as ours is",
            f"{our_export:.2f} s",
            f"{their_export + their_sync:.2f} s",
            f"{(their_export + their_sync) / our_export:.1f}×",
            "",
        ],
        [
            "Opening, to the first answer",
            f"{opening:.2f} s",
            "",
            f"{opening / our_import:.1%} of the import",
            "5%",
        ],
        ["Adding one day", f"{one_day:.2f} s", "", f"{one_day / our_import:.1%} of the import", "5%"],
        ["Peak memory of the import", f"{peak:.2f} GB", "", "", "3 GB"],
    ]


def peak_memory(batch: Batch, maker: Maker) -> float:
    """Each new measure is asked about three times, so that all that can be kept is."""
    for number in range(1000):
        category = maker.categories[number % len(maker.categories)]
        rows = f"days_since(ds) < {number // 20 + 1} AND category = '{category}'"
        measure = f"SUM(orders.gmv) FILTER (WHERE {rows})"
        for threshold in range(3):
            crowd = f"{maker.crowd().text} AND {measure} > {threshold}"
            batch.ask(shlex.join(["report", "--crowd", crowd, "--measure", measure, "--top=100"]))
    return batch.gigabytes("VmHWM")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds the workload's CSV files")
    parser.add_argument(
        "--reuse", action="store_true", help="keep the last run's imports, and time only questions"
    )
    parser.add_argument("--peers", nargs="*", default=list(PEERS), choices=list(PEERS))
    parser.add_argument("--only", default="", help="only the rows whose title holds this text")
    options = parser.parse_args()
    folder = options.folder.resolve()
    project = folder / "workload.crowdlens"
    files = [] if options.reuse else time_files(folder, project)

    uids, known = pl.read_parquet(folder / "best_users.parquet", columns=["uid"])["uid"], labels(folder)
    maker = Maker(
        known["users"]["province"],
        known["orders"]["category"],
        {uid: at for at, uid in enumerate(uids)}.__getitem__,
    )
    makers = [*maker.compared(), *analyses.compared(maker)]
    rows = [(title, goal, [make() for _ in range(WARM_UPS + RUNS)]) for title, goal, make in makers]
    rows = [row for row in rows if options.only in row[0]]

    batch = Batch(project)
    replies: list[list[tuple[float, Any]]] = []
    for _, _, questions in rows:
        replies.append([batch.ask(question.command) for question in questions])
        if len(replies) == 6:
            files.append(
                [
                    "Memory after the first six questions",
                    f"{batch.gigabytes('VmRSS'):.2f} GB",
                    "",
                    "",
                    "1.5 GB",
                ]
            )
    if not options.only:
        files.append(
            ["Peak memory over 3,000 more questions", f"{peak_memory(batch, maker):.2f} GB", "", "", ""]
        )
    batch.close()

    theirs: list[list[float]] = [[] for _ in rows]
    for name in options.peers:
        peer = PEERS[name](folder)
        for (_, _, questions), ours, times in zip(rows, replies, theirs, strict=True):
            answers = [timed(partial(peer, question)) for question in questions]
            for question, (_, reply), (_, answer) in zip(questions, ours, answers, strict=True):
                check(name, question, reply, answer)
            times.append(milliseconds([seconds for seconds, _ in answers]))
        del peer

    table = []
    for (title, goal, _), ours, times in zip(rows, replies, theirs, strict=True):
        our_time = milliseconds([seconds for seconds, _ in ours])
        ratio = f"{min(times) / our_time:.1f}×" if times else ""
        table.append([title, f"{our_time:.1f}", *(f"{time:.0f}" for time in times), ratio, f"{goal}×"])
    print_table(["Question, in ms", "Crowdlens", *options.peers, "Ratio", "Goal"], table)
    print_table(["Files and memory", "Crowdlens", "DuckDB", "Ratio", "Goal"], files)


def check(peer: str, question: Question, reply: Any, answer: list[Rows]) -> None:
    ours, theirs = comparable(question.read(reply)), comparable(answer)
    if ours != theirs:
        raise SystemExit(f"{peer} disagrees on: {question.command}\n ours: {ours}\n theirs: {theirs}")


if __name__ == "__main__":
    main()
