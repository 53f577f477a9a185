"""Times learning each kind of score on the workload, working it out for everyone, and dragging a threshold on it."""

import shutil
import sys
import tempfile
from pathlib import Path
from statistics import median

from compare import print_table
from engines import Batch
from questions import command

SEED = "COUNT(orders.*) FILTER (WHERE category = 'Books') > 0"
GOALS = [
    ("Chance of an order in 90 days", ["predict", "score", "--days", "90"], 0.02),
    ("Expected spend in 90 days", ["predict", "score", "--days", "90", "--spend"], 5),
    ("Likeness to buyers of a category", ["lookalike", "score", "--like", SEED], 0.02),
]


def time_goal(project: Path, learn: list[str], step: float) -> list[str]:
    """Each goal has a process of its own, so its time includes reading the columns."""
    batch = Batch(project)
    learning, _ = batch.ask(command(*learn))
    crowds = (f"measure('score') > {step * stop:.2f}" for stop in range(10, 25))
    first, *drag = (batch.ask(command("report", "--crowd", crowd))[0] for crowd in crowds)
    memory = batch.gigabytes("VmHWM")
    batch.close()
    return [f"{learning:.1f} s", f"{first:.1f} s", f"{1000 * median(drag):.1f} ms", f"{memory:.1f} GB"]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        project = Path(shutil.copy(sys.argv[1], folder))
        rows = [[name, *time_goal(project, learn, step)] for name, learn, step in GOALS]
    print_table(["Score", "Learn and try", "Score everyone", "A new threshold", "Peak memory"], rows)


if __name__ == "__main__":
    main()
