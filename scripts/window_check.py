"""Puts the sample shop on servers, and runs the window's tests that need them. Run by warehouse.sh."""

import os
import subprocess
import sys
from pathlib import Path

from servers import PASSWORD, Postgres, Relay, scratch

SAMPLE = Path("sample_data").resolve()


def main() -> None:
    with scratch() as folder, Postgres(folder) as postgres, Relay(folder) as house:
        for table in ("customers", "orders"):
            file = SAMPLE / f"{table}.csv"
            columns = ", ".join(
                f"{name} text" for name in file.read_text("utf-8").partition("\n")[0].split(",")
            )
            postgres.sql(f"CREATE TABLE {table} ({columns});\n\\copy {table} FROM '{file}' CSV HEADER")
            house.sql(
                f"CREATE TABLE {table} ENGINE = MergeTree ORDER BY () AS SELECT * FROM file('{file}', CSVWithNames)"
            )
        own = {
            "TEST_DATABASES": f"{postgres.url()} {house.url()}",
            "TEST_PASSWORD": PASSWORD,
            "TEST_OWNER": f"host={folder} port={postgres.port} user=owner dbname=shop",
            # The tests must not meet the keychain of whoever runs them.
            "DBUS_SESSION_BUS_ADDRESS": f"unix:path={folder}/no-bus",
        }
        command = [
            "cargo",
            "test",
            "--locked",
            "--test",
            "window",
            "databases",
            "--",
            "--ignored",
            "--test-threads=1",
        ]
        sys.exit(subprocess.run(command, env=os.environ | own, check=False).returncode)


if __name__ == "__main__":
    main()
