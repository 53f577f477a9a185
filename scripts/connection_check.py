"""Logging in, refreshing, consent and failures, on real servers. Run by warehouse.sh, with CROWDLENS_CLI set."""

import json
import os
import signal
import subprocess
import tempfile
import unittest
from collections.abc import Callable
from pathlib import Path
from typing import Any

from servers import PASSWORD, DebianClickHouse, Postgres, Server, scratch, wait_for

CLI = Path(os.environ["CROWDLENS_CLI"]).resolve()


class Desk(unittest.TestCase):
    """A folder of its own, with the analyst's settings in it."""

    server: Server
    # A query that sends many rows and then takes its time, and one that counts those like it that are running.
    slow: str
    running: str

    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.project = self.folder / "shop.crowdlens"

    def start(self, command: str, *words: str, password: str = PASSWORD) -> subprocess.Popen[str]:
        own = {"CROWDLENS_PASSWORD": password, "HOME": str(self.folder), "XDG_CONFIG_HOME": str(self.folder)}
        pipe = subprocess.PIPE
        line = [str(CLI), command, str(self.project), *words, "--json"]
        return subprocess.Popen(
            line, cwd=self.folder, env=os.environ | own, stdout=pipe, stderr=pipe, text=True
        )

    def do(self, command: str, *words: str) -> Any:
        process = self.start(command, *words)
        out, error = process.communicate()
        self.assertEqual(process.returncode, 0, error)
        return json.loads(out)

    def files(self) -> dict[Path, bytes]:
        return {path: path.read_bytes() for path in self.folder.rglob("*") if path.is_file()}

    def fails(
        self,
        said: str,
        command: str,
        *words: str,
        password: str = PASSWORD,
        meanwhile: Callable[[], None] = lambda: None,
    ) -> None:
        """With this message, no password, and no file changed."""
        before, process = self.files(), self.start(command, *words, password=password)
        meanwhile()
        out, error = process.communicate()
        self.assertEqual(process.returncode, 1, out + error)
        self.assertRegex(error, said)
        self.assertNotIn("s3cret", out + error)
        self.assertEqual(self.files(), before)

    def total(self) -> tuple[int, float]:
        report = self.do("report", "--measure", "SUM(orders.gmv)")
        return report["users"], float(report["measure"]["sum"])

    def is_running(self) -> bool:
        return int(self.server.sql(self.running)) > 0

    def kill_server(self) -> None:
        wait_for("the query", self.is_running)
        self.server.kill()
        self.addCleanup(self.server.start)


class OnEither(Desk):
    def create(self, table: str, columns: str, rows: str) -> None:
        raise NotImplementedError

    def orders(self, rows: str = "") -> None:
        first = "('a', 'o1', '2025-01-01', 10), ('b', 'o2', '2025-02-01', 20), ('c', 'o3', '2025-03-01', 30)"
        self.create("orders", "uid text, order_id text, day date, gmv int", rows or first)

    def test_the_password_is_kept_nowhere(self) -> None:
        self.orders()
        self.do("import", self.server.url(), "--source", "orders")
        self.assertEqual(self.total(), (3, 60))
        self.assertFalse(any(b"s3cret" in contents for contents in self.files().values()))
        self.fails("password is wrong", "refresh", password="no s3cret")
        self.fails("holds no password", "import", self.server.url("reader:s3cret"), "--source", "orders")

    def test_names_and_cells_stay_text(self) -> None:
        name = "it's\"; DROP TABLE orders; --"
        self.create(
            '"it\'s""; DROP TABLE orders; --"', 'uid text, "a ""b"" c" text', "('a', 'x\ty\nz''s 北京')"
        )
        self.assertEqual(self.do("import", self.server.url(), "--source", name)["tables"][0]["table"], name)
        self.assertEqual(self.do("report", "--by", 'a "b" c')["by"]['a "b" c'][0]["value"], "x\ty\nz's 北京")

    def test_a_refresh_takes_what_is_new_or_changed(self) -> None:
        self.orders()
        self.do("import", self.server.url(), "--source", "orders")
        self.orders(
            "('a', 'o1', '2025-01-01', 10), ('b', 'o2', '2025-02-01', 20), ('c', 'o3', '2025-03-01', 35), ('d', 'o4', '2025-03-01', 1), ('a', 'o5', '2025-04-01', 2)"
        )
        taken = self.do("refresh")["tables"][0]
        self.assertEqual((taken["rows"], taken["added"], taken["changed"]), (3, 2, 1))
        self.do("refresh")
        self.assertEqual(self.total(), (4, 68))
        self.orders("('a', 'o1', '2025-01-01', 10)")
        self.do("refresh", "--mode", "replace")
        self.assertEqual(self.total(), (1, 10))

    def test_an_updated_line_brings_its_whole_order_or_day(self) -> None:
        for flags in ([], ["--order", ""]):
            self.project.unlink(missing_ok=True)
            columns = "uid text, order_id text, day date, gmv int, updated_at date"
            rest = "('a', 'o1', '2025-01-01', 1, '2025-01-01'), ('b', 'o2', '2025-02-01', 20, '2025-02-01'), ('c', 'o3', '2025-03-01', 300, '2025-03-01')"
            self.create("orders", columns, f"{rest}, ('a', 'o1', '2025-01-01', 2, '2025-01-01')")
            self.do("import", self.server.url(), "--source", "orders", *flags)
            self.create("orders", columns, f"{rest}, ('a', 'o1', '2025-01-01', 5, '2025-05-01')")
            self.assertEqual(self.do("refresh")["tables"][0]["rows"], 3)
            self.assertEqual(self.total(), (3, 326))

    def test_a_changed_table_stops_a_refresh(self) -> None:
        self.orders()
        self.do("import", self.server.url(), "--source", "orders")
        self.create("orders", "uid text, order_id text, day date", "('a', 'o9', '2025-05-01')")
        self.fails("column gmv is gone", "refresh")
        self.server.sql("DROP TABLE orders")
        self.fails("orders.* exist", "refresh")

    def test_a_project_from_elsewhere_waits_for_agreement(self) -> None:
        self.orders()
        self.do("import", self.server.url(), "--source", "orders")
        self.project = self.project.rename(self.folder / "theirs.crowdlens")
        self.fails(f"would connect to {self.server.url()}", "refresh")
        self.fails("no table from that address", "connect", self.server.url("owner"))
        self.assertTrue(self.do("connect", self.server.url())["tables"][0]["agreed"])
        self.do("refresh")

    def test_a_time_out_cancels_the_query(self) -> None:
        self.fails("timed out", "import", self.server.url() + "?timeout=1", "--query", self.slow)
        wait_for("the query to be cancelled", lambda: not self.is_running())

    def test_a_server_that_hangs_times_out(self) -> None:
        self.server.send(signal.SIGSTOP)
        self.addCleanup(self.server.send, signal.SIGCONT)
        self.fails("timed out", "import", self.server.url() + "?timeout=1", "--source", "orders")

    def test_killing_the_server_in_mid_import(self) -> None:
        self.orders()
        self.do("import", self.server.url(), "--source", "orders")
        self.fails(
            "connection was lost",
            "import",
            self.server.url(),
            "--query",
            self.slow,
            meanwhile=self.kill_server,
        )

    def check_certificate(self, url: str) -> None:
        self.orders()
        trusted = f"?sslrootcert={self.server.folder}/ca.crt"
        self.fails("certificate", "import", url + "?sslmode=verify-full", "--source", "orders")
        self.fails(
            "certificate", "import", url.replace("localhost", "127.0.0.1") + trusted, "--source", "orders"
        )
        self.do("import", url + trusted, "--source", "orders")


class OnPostgres(OnEither):
    slow = """SELECT n AS uid, DATE '2025-01-01' AS day, length(pg_sleep(CASE WHEN n = 90000 THEN 600 ELSE 0 END)::text) AS gmv
        FROM generate_series(1, 100000) AS n"""
    running = "SELECT COUNT(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'"

    @classmethod
    def setUpClass(cls) -> None:
        cls.server = cls.enterClassContext(Postgres(cls.enterClassContext(scratch())))

    def create(self, table: str, columns: str, rows: str) -> None:
        self.server.sql(
            f"DROP TABLE IF EXISTS {table} CASCADE; CREATE TABLE {table} ({columns}); INSERT INTO {table} VALUES {rows}"
        )

    def link(self, *more: str) -> None:
        """400 users, of whom 7 and 207 share an address, as do all such pairs."""
        self.server.sql("""DROP TABLE IF EXISTS orders, customers CASCADE;
            CREATE TABLE customers AS SELECT n AS uid, n % 200 || '@shop.example' AS email, n % 2 = 0 AS is_even FROM generate_series(1, 400) AS n;
            CREATE TABLE orders AS SELECT 1 + n % 400 AS uid, to_char(DATE '2025-01-01' + n / 20, 'YYYYMMDD') AS ds, n AS gmv FROM generate_series(1, 2000) AS n""")
        self.do(
            "import",
            self.server.url(),
            "--source",
            "customers",
            "--source",
            "orders",
            "--link",
            "--sample",
            "20%",
            *more,
        )

    def test_the_certificate_is_checked(self) -> None:
        self.check_certificate(self.server.url())

    def test_even_an_owner_only_reads(self) -> None:
        self.server.sql("CREATE SEQUENCE counter")
        self.fails(
            "read-only", "import", self.server.url("owner"), "--query", "SELECT nextval('counter') AS uid"
        )
        self.fails(
            "multiple commands",
            "import",
            self.server.url("owner"),
            "--query",
            "SELECT 1; DROP SEQUENCE counter",
        )

    def test_an_error_in_mid_stream(self) -> None:
        query = "SELECT n AS uid, 1 / (90000 - n) AS gmv FROM generate_series(1, 100000) AS n"
        self.fails("division by zero", "import", self.server.url(), "--query", query)

    def test_types_read_alike_imported_and_linked(self) -> None:
        columns = "uid uuid, paid_at timestamptz, gmv money, score real, weight float8, is_new boolean, labels text[]"
        self.create(
            "orders",
            columns,
            """(gen_random_uuid(), '2025-01-01 20:00Z', 1234.5, 1234.567, 1e-5, true, '{a,"b c"}'),
            (gen_random_uuid(), '2025-01-01 10:00Z', 1, 'NaN', 0.1::float8 + 0.2, false, '{}')""",
        )
        for flags in ([], ["--link"]):
            self.project.unlink(missing_ok=True)
            self.do("import", self.server.url(), "--source", "orders", "--zone", "+08:00", *flags)
            test = "paid_at = '2025-01-02' AND hour(paid_at) = 4 AND is_new = 'true' AND labels = 'b c'"
            self.assertEqual(
                self.do("report", "--crowd", f"SUM(orders.gmv) FILTER (WHERE {test}) = 1234.5")["users"], 1
            )
            sums = [
                self.do("report", "--measure", f"SUM(orders.{name})")["measure"]["sum"]
                for name in ("score", "weight")
            ]
            self.assertEqual([float(own) for own in sums], [1234.567, 0.30001])

    def test_only_reports_and_exports_are_unmarked(self) -> None:
        self.link()
        self.assertEqual(self.total(), (400, 2001000))
        self.assertNotIn("sample", self.do("report"))
        members = self.do("members", "--crowd", "top(100, SUM(orders.gmv))")
        self.assertEqual(members["sample"], "20%")
        self.assertTrue(0 < members["users"] < 50)
        self.do("save", "frozen", "--crowd", "is_even = 'true'", "--freeze")
        self.assertEqual(self.do("export", "-o", "out.csv", "--crowd", "crowd('frozen')")["users"], 200)
        self.assertEqual(self.do("report", "--crowd", "contacted(1)")["users"], 200)
        self.fails("sample", "forget", "--crowd", "TRUE")
        self.server.sql("INSERT INTO orders VALUES (1, '20250601', 1)")
        self.assertEqual(self.total(), (400, 2001000))
        self.do("refresh")
        self.assertEqual(self.total(), (400, 2001001))

    def test_a_crowd_is_never_joined_by_a_scan_for_each_user(self) -> None:
        query = "SELECT 1 AS uid, current_setting('enable_nestloop') AS loops"
        self.do("import", self.server.url(), "--query", query, "--link")
        self.assertEqual(self.do("report", "--crowd", "loops = 'off'")["users"], 1)

    def test_a_bar_outlasts_a_change_of_address_outside_the_sample(self) -> None:
        def bar(addresses: range) -> None:
            (self.folder / "stop.csv").write_text("".join(f"{n}@shop.example\n" for n in addresses))
            self.do("save", "never", "--list", "stop.csv", "--match", "email")

        def exported_after_moving() -> Any:
            self.server.sql("UPDATE customers SET email = uid || '@moved.example'")
            return self.do("export", "-o", "out.csv", "--no-record", "--force")["users"]

        self.link()
        bar(range(20))
        self.do("never-contact", "never")
        self.assertEqual(exported_after_moving(), 360)
        self.server.sql(
            "UPDATE customers SET email = uid - 100 || '@shop.example' WHERE uid BETWEEN 110 AND 119"
        )
        self.do("refresh")
        self.assertEqual(exported_after_moving(), 350)
        bar(range(10, 20))
        self.assertEqual(exported_after_moving(), 370)

    def test_a_crowd_is_brought_with_its_bars(self) -> None:
        self.link()
        self.do("save", "never", "--crowd", "uid IN ('7', '8')")
        self.do("never-contact", "never")
        self.assertEqual(self.do("export", "-o", "out.csv", "--no-record")["users"], 396)
        crowd = ["--crowd", "uid IN ('207', '209')", "--measure", "SUM(orders.gmv)"]
        linked = self.do("report", *crowd)["measure"]
        self.do("bring", *crowd[:2], "-o", "here.crowdlens")
        self.project = self.folder / "here.crowdlens"
        self.assertEqual(self.do("report", *crowd[2:])["measure"], linked)
        self.assertNotIn("sample", self.do("export", "-o", "out.txt"))
        self.assertEqual((self.folder / "out.txt").read_text(), "209\n")

    def test_what_a_server_would_answer_differently_is_not_linked(self) -> None:
        for said, query, flags in [
            (
                "same uid again",
                "SELECT LEAST(n, 399) AS uid, n AS age",
                ["--kind", "users", "--duplicates", "last"],
            ),
            ("can read only a date", "SELECT n AS uid, '25/03/2025' AS day", ["--kind", "activity"]),
            (
                "counts a total once",
                "SELECT n / 2 AS uid, n / 2 AS order_id, n AS sku, n / 2 AS total",
                ["--order-total", "once"],
            ),
        ]:
            self.fails(
                said,
                "import",
                self.server.url(),
                "--query",
                f"{query} FROM generate_series(1, 400) AS n",
                "--link",
                *flags,
            )

    def test_a_linked_project_takes_no_files_and_notices_a_changed_table(self) -> None:
        self.link()
        (self.folder / "visits.csv").write_text("uid,day\n1,2025-01-01\n")
        self.fails("must be linked too", "import", "visits.csv")
        self.server.sql("ALTER TABLE orders ALTER gmv TYPE text")
        self.fails("gmv has another type", "report")

    def test_killing_the_server_in_mid_export(self) -> None:
        self.link()
        self.do("export", "-o", "out.csv")
        self.server.sql("""ALTER TABLE orders RENAME TO kept;
            CREATE VIEW orders AS SELECT * FROM kept WHERE pg_sleep(CASE WHEN gmv = 1000 THEN 600 ELSE 0 END) IS NOT NULL""")
        self.addCleanup(self.server.sql, "DROP TABLE kept CASCADE")
        self.fails("connection was lost", "export", "-o", "out.csv", meanwhile=self.kill_server)


class OnClickHouse(OnEither):
    server: DebianClickHouse
    slow = "SELECT number AS uid, toDate('2025-01-01') AS day FROM system.numbers WHERE number < 400000 OR sleep(0.2) = 1"
    running = "SELECT count() FROM system.processes WHERE query_id LIKE 'crowdlens%' AND read_rows > 500000"

    @classmethod
    def setUpClass(cls) -> None:
        cls.server = cls.enterClassContext(DebianClickHouse(cls.enterClassContext(scratch())))

    def create(self, table: str, columns: str, rows: str) -> None:
        columns = columns.replace(" text", " String").replace(" date", " Date").replace(" int", " Int32")
        self.server.sql(f"DROP TABLE IF EXISTS {table}")
        self.server.sql(f"CREATE TABLE {table} ({columns}) ENGINE = Log")
        self.server.sql(f"INSERT INTO {table} VALUES {rows}")

    def test_the_certificate_is_checked(self) -> None:
        self.check_certificate(self.server.url().replace(str(self.server.port), str(self.server.secure_port)))

    def test_even_an_owner_only_reads(self) -> None:
        query = "SELECT value AS uid FROM system.settings WHERE name = 'readonly'"
        self.do("import", self.server.url("owner"), "--query", query)
        self.assertEqual(self.do("report", "--crowd", "uid = '1'")["users"], 1)

    def test_an_error_in_mid_stream(self) -> None:
        query = "SELECT number AS uid, intDiv(1, 900000 - number) AS gmv FROM system.numbers LIMIT 1000000"
        self.fails("Division by zero", "import", self.server.url(), "--query", query)

    def test_it_is_too_old_for_a_link(self) -> None:
        self.orders()
        self.fails("needs ClickHouse 24.8", "import", self.server.url(), "--source", "orders", "--link")


if __name__ == "__main__":
    unittest.main(defaultTest=["OnPostgres", "OnClickHouse"])
