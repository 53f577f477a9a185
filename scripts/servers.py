"""Throwaway database servers on the loopback address, for the checks that warehouse.sh runs."""

import base64
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import urllib.error
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Self

# Of the account `reader`, which can do nothing else, and of `owner`, which can do anything.
PASSWORD = "it's a s3cret:/@"
# PostgreSQL refuses to run as root.
SERVERS_USER = "nobody" if os.getuid() == 0 else None


def wait_for(what: str, has_happened: Callable[[], object]) -> None:
    deadline = time.monotonic() + 120
    while not has_happened():
        if time.monotonic() > deadline:
            sys.exit(f"gave up waiting for {what}")
        time.sleep(0.05)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


@contextmanager
def scratch() -> Iterator[Path]:
    """A folder with an authority, `ca.crt`, and its certificate for localhost."""
    with tempfile.TemporaryDirectory() as name:
        new = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-days", "2"]
        own = ["-subj", "/CN=localhost", "-CA", "ca.crt", "-CAkey", "ca.key"]
        own += ["-addext", "subjectAltName=DNS:localhost", "-addext", "basicConstraints=CA:FALSE"]
        for stem, more in (("ca", ["-subj", "/CN=Checks"]), ("server", own)):
            files = ["-keyout", f"{stem}.key", "-out", f"{stem}.crt"]
            subprocess.run([*new, *files, *more], cwd=name, check=True, capture_output=True)
        if SERVERS_USER:
            for path in (name, f"{name}/server.key"):
                shutil.chown(path, SERVERS_USER)
        yield Path(name)


class Server:
    scheme = ""

    def __init__(self, folder: Path) -> None:
        self.folder, self.port = folder, free_port()
        self.command: list[str] = []
        self.user: str | None = SERVERS_USER

    def url(self, user: str = "reader") -> str:
        return f"{self.scheme}://{user}@localhost:{self.port}/shop"

    def sql(self, statement: str) -> str:
        """Runs it as the owner, and gives its rows as CSV."""
        raise NotImplementedError

    def is_up(self) -> bool:
        try:
            return bool(self.sql("SELECT 1"))
        except (RuntimeError, OSError):
            return False

    def start(self) -> None:
        with (self.folder / f"{self.port}.log").open("a") as log:
            self.process = subprocess.Popen(
                self.command, cwd=self.folder, user=self.user, stdout=log, stderr=log, process_group=0
            )
        wait_for(f"{self.command[0]} to start", lambda: self.process.poll() is not None or self.is_up())
        if self.process.poll() is not None:
            sys.exit((self.folder / f"{self.port}.log").read_text())

    def send(self, sign: signal.Signals) -> None:
        """To the server and to each process that it has started."""
        listed = subprocess.run(["pgrep", "-P", str(self.process.pid)], capture_output=True, check=False)
        for process in [self.process.pid, *map(int, listed.stdout.split())]:
            with suppress(ProcessLookupError):
                os.kill(process, sign)

    def kill(self) -> None:
        if self.process.poll() is None:
            self.send(signal.SIGKILL)
            self.process.wait()

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()


class Postgres(Server):
    """Over the network it takes only TLS, and passwords."""

    scheme = "postgres"

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        found = sorted(
            Path("/usr/lib/postgresql").glob("*/bin/initdb"), key=lambda path: float(path.parts[-3])
        )
        self.programs = (found[-1] if found else Path(shutil.which("initdb") or "initdb")).parent
        options = ["-D", "pg", "-U", "owner", "-E", "UTF8", "--locale=C.UTF-8", "--no-sync"]
        subprocess.run(
            [self.programs / "initdb", *options], cwd=folder, user=self.user, check=True, capture_output=True
        )
        (folder / "pg/pg_hba.conf").write_text(
            "local all all trust\nhostssl all all 127.0.0.1/32 scram-sha-256\n"
        )
        settings = ["listen_addresses=127.0.0.1", "fsync=off", "jit=off", "timezone=UTC", "ssl=on"]
        settings += [f"ssl_cert_file={folder}/server.crt", f"ssl_key_file={folder}/server.key"]
        self.command = [str(self.programs / "postgres"), "-D", "pg", "-p", str(self.port), "-k", str(folder)]
        self.command += [f"--{setting}" for setting in settings]
        self.database = "postgres"

    def __enter__(self) -> Self:
        self.start()
        password = PASSWORD.replace("'", "''")
        self.sql(f"""CREATE DATABASE shop; ALTER ROLE owner PASSWORD '{password}';
            CREATE ROLE reader LOGIN PASSWORD '{password}' IN ROLE pg_read_all_data""")
        self.database = "shop"
        return self

    def sql(self, statement: str) -> str:
        login = ["-h", str(self.folder), "-p", str(self.port), "-U", "owner", "-d", self.database]
        command = [str(self.programs / "psql"), *login, "-X", "-q", "-t", "--csv", "-v", "ON_ERROR_STOP=1"]
        done = subprocess.run(command, input=statement, capture_output=True, encoding="utf-8", check=False)
        if done.returncode:
            raise RuntimeError(done.stderr)
        return done.stdout


class ClickHouse(Server):
    scheme = "clickhouse"
    database = "default"

    def __enter__(self) -> Self:
        self.start()
        self.sql("CREATE DATABASE shop")
        self.database = "shop"
        return self

    def sql(self, statement: str) -> str:
        login = base64.b64encode(f"owner:{PASSWORD}".encode()).decode()
        url = f"http://127.0.0.1:{self.port}/?database={self.database}&default_format=CSV"
        request = urllib.request.Request(url, statement.encode(), {"Authorization": f"Basic {login}"})
        try:
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as response:
                return str(response.read().decode())
        except urllib.error.HTTPError as error:
            raise RuntimeError(error.read().decode()) from error


class DebianClickHouse(ClickHouse):
    """Too old for a link, but a real server for logging in, streaming and cancelling."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.secure_port = free_port()
        account = (
            f"<password>{PASSWORD}</password><networks><ip>127.0.0.1</ip></networks><quota>default</quota>"
        )
        (folder / "users.xml").write_text(f"""<yandex><quotas><default/></quotas>
            <profiles><default/><reading><readonly>1</readonly></reading></profiles>
            <users><owner>{account}<profile>default</profile></owner>
            <reader>{account}<profile>reading</profile></reader></users></yandex>""")
        (
            folder / "config.xml"
        ).write_text(f"""<yandex><logger><console>1</console><level>warning</level></logger>
            <listen_host>127.0.0.1</listen_host><http_port>{self.port}</http_port>
            <https_port>{self.secure_port}</https_port><timezone>UTC</timezone>
            <openSSL><server><certificateFile>{folder}/server.crt</certificateFile>
            <privateKeyFile>{folder}/server.key</privateKeyFile><verificationMode>none</verificationMode></server></openSSL>
            <path>{folder}/house/</path><mark_cache_size>5368709120</mark_cache_size>
            <users_config>users.xml</users_config><default_profile>default</default_profile></yandex>""")
        program = shutil.which("clickhouse-server", path=f"{os.environ['PATH']}:/usr/sbin")
        self.command = [program or "clickhouse-server", f"--config-file={folder}/config.xml"]


class Relay(ClickHouse):
    """The current ClickHouse, as chdb behind relay.py."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.command = [
            sys.executable,
            "-B",
            str(Path(__file__).resolve().with_name("relay.py")),
            str(self.port),
        ]
        self.user = None
