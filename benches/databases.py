"""Times an import from PostgreSQL beside psql, and a linked project on the same rows. See docs/performance.md."""

import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

from servers import PASSWORD, Postgres, scratch

CLI = "target/release/crowdlens-cli"
CROWD = "gender = 'Male' AND SUM(orders.gmv) FILTER (WHERE category = '3C') > 100"
TABLES = {
    "users": "uid text, gender text, province text, city text, age int, level text, channel text",
    "orders": "uid text, ds date, category text, shop_id text, gmv numeric(12, 2), quantity int",
}


def timed(folder: Path, *command: str) -> tuple[float, float]:
    """Seconds, and the most memory in MB."""
    own = {"CROWDLENS_PASSWORD": PASSWORD, "PGPASSWORD": PASSWORD, "XDG_CONFIG_HOME": str(folder)}
    start = time.perf_counter()
    process = subprocess.Popen(command, env=os.environ | own, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command} failed")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def load(server: Postgres, workload: Path) -> None:
    for table, columns in TABLES.items():
        copy = f"\\copy {table} FROM '{workload}/{table}.csv' CSV HEADER FREEZE"
        server.sql(f"BEGIN; CREATE TABLE {table} ({columns});\n{copy}\nCOMMIT; ANALYZE {table}")


def time_import(url: str, folder: Path) -> None:
    project, theirs, ours = folder / "whole.crowdlens", [], []
    for _ in range(3):
        project.unlink(missing_ok=True)
        theirs.append(timed(folder, "psql", url, "-Xc", f"\\copy orders TO '{folder}/orders.tsv'")[0])
        ours.append(timed(folder, CLI, "import", str(project), url, "--source", "orders")[0])
        print(f"psql {theirs[-1]:.1f} s, import {ours[-1]:.1f} s", flush=True)
    print(f"The import takes {statistics.median(ours) / statistics.median(theirs):.2f} times as long")


def time_link(url: str, folder: Path) -> None:
    commands = [
        ["import", url, "--source", "users", "--source", "orders", "--link"],
        ["profile", "--crowd", CROWD],
        ["report", "--crowd", CROWD, "--edges", "100,300,500", "--top", "100", "--by", "city"],
        ["export", "-o", str(folder / "everyone.csv")],
    ]
    for command, *words in commands:
        seconds, memory = timed(folder, CLI, command, str(folder / "linked.crowdlens"), *words)
        print(f"{command} {' '.join(words)}: {seconds:.1f} s, {memory:.0f} MB", flush=True)


if __name__ == "__main__":
    with scratch() as home, Postgres(home) as postgres:
        load(postgres, Path(sys.argv[1]).resolve())
        time_import(postgres.url(), home)
        time_link(postgres.url(), home)
