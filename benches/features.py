"""Times the features that have no peer, each from a fresh process, on the sample and on the second workload."""

import shlex
import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from compare import print_table
from engines import PROGRAM, timed

# They run in this order, and some use what an earlier one has saved.
FEATURES = {
    "A share of spend": """report --crowd "SUM({t}.gmv) FILTER (WHERE {kind}) / SUM({t}.gmv) > 30%" """,
    "A formula on rows": """report --measure "SUM({t}.gmv / {t}.quantity)" --top 10""",
    "A label, crossed": """cross --rows "CASE WHEN ORDERS({t}.*) > 3 THEN 'Often' ELSE 'Seldom' END" --columns channel""",
    "Favourite category": """report --by "FAVOURITE({t}.category)" """,
    "By weekday": """activity --table {t} --by "weekday({date})" --sum gmv""",
    "Second orders": """report --measure "SUM({t}.gmv) FILTER (WHERE nth_order() = 2)" """,
    "A cart and no purchase since": """report --crowd "not_followed(events WHERE {cart}, LATER {t})" """,
    "Profile": """profile --crowd "SUM({t}.gmv) > 500" """,
    "RFM": "rfm",
    "Cohort value by week": "cohorts --table {t} --period week",
    "Predicting": "predict Likely --days 60",
    "Look-alikes": """lookalike Alike --like "COUNT({t}.*) FILTER (WHERE {kind}) > 2" """,
    "Saving a crowd": """save Big --crowd "SUM({t}.gmv) > 2000" """,
    "Choosing who is never contacted": "never-contact Big",
    "Saving an export with segments": """export -o {folder}/out.csv --segments "rfm_segment({t}.*)" """
    "--hold-out 10% --save Weekly",
    "Running it again": "run Weekly --force",
    "Its lift": "lift 1 --from 2026-12-01",
    "Writing definitions": "definitions -o {folder}/crowds.toml --only Big",
    "Adding a computed column": """table {t} --compute "unit = gmv / quantity" """,
    "Forgetting one user": """forget --crowd "top(1, SUM({t}.gmv))" """,
    "Checking the project": "check",
}
SAMPLE = {"t": "orders", "date": "order_date", "kind": "category = '3C'", "cart": "event = 'cart'"}
EXPORTS = {"t": "lines", "date": "ts", "kind": "category = 'Category 3'", "cart": "type = 'cart'"}


def run(project: Path, command: str, *words: str) -> None:
    subprocess.run([str(PROGRAM), command, str(project), *words], check=True, stdout=subprocess.DEVNULL)


def time_all(project: Path, names: dict[str, str]) -> list[str]:
    lines = (line.format(folder=project.parent, **names) for line in FEATURES.values())
    return [f"{1000 * timed(partial(run, project, *shlex.split(line)))[0]:,.0f}" for line in lines]


def main() -> None:
    with tempfile.TemporaryDirectory() as small, tempfile.TemporaryDirectory() as large:
        sample = Path(small) / "sample.crowdlens"
        run(sample, "import", str(Path(__file__).parent.parent / "sample_data"))
        columns = time_all(sample, SAMPLE), time_all(Path(shutil.copy(sys.argv[1], large)), EXPORTS)
    rows = [list(row) for row in zip(FEATURES, *columns, strict=True)]
    print_table(["From a fresh process, in ms", "The sample", "The second workload"], rows)


if __name__ == "__main__":
    main()
