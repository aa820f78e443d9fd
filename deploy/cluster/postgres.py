"""A private PostgreSQL on loopback, for `make cluster`, the tests and the benchmarks."""

import os
import pwd
import secrets
import shutil
import socket
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any


def find_programs() -> Path | None:
    """The folder with `initdb` and `pg_ctl`: on the PATH, or where Debian keeps them."""
    if on_path := shutil.which("initdb"):
        return Path(on_path).resolve().parent
    debian = Path("/usr/lib/postgresql").glob("*/bin/initdb")
    return max((found.parent for found in debian), key=lambda bin: float(bin.parent.name), default=None)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


class Postgres:
    """Keeps its data in the new `folder`, which `nobody` must be able to reach if we are root.

    Given a running `primary`, it is a standby that streams from it.
    """

    def __init__(
        self, programs: Path, folder: Path, *settings: str, primary: "Postgres | None" = None
    ) -> None:
        self._programs, self.folder = programs, folder
        self._settings = "listen_addresses=127.0.0.1", "unix_socket_directories=", *settings
        self.port, self.password = free_port(), primary.password if primary else secrets.token_hex(12)
        self._as_user: dict[str, Any] = {}
        folder.mkdir(mode=0o700)
        password_file = folder / "password"
        password_file.write_text(self.password)
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            nobody = pwd.getpwnam("nobody")
            self._as_user = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
            for path in (folder, password_file):
                os.chown(path, nobody.pw_uid, nobody.pw_gid)
        if primary:
            copying = "--pgdata=data", "--write-recovery-conf", "--checkpoint=fast", "--no-sync"
            self._run("pg_basebackup", f"--dbname={primary.url()}", *copying)
            return
        self._run(
            "initdb",
            *("--username=moguls", "--pwfile=password", "--auth=scram-sha-256"),
            *("--encoding=UTF8", "--locale=C", "--no-sync"),
        )

    def url(self, database: str = "postgres") -> str:
        return f"postgresql://moguls:{self.password}@127.0.0.1:{self.port}/{database}"

    @property
    def pid(self) -> int:
        return int((self.folder / "data/postmaster.pid").read_text().split()[0])

    def start(self) -> None:
        options = " -c ".join([f"-p {self.port}", *self._settings])
        self._run("pg_ctl", "start", "--wait", "--log=log", "-o", options)

    def stop(self, mode: str = "fast") -> None:
        """With the mode `immediate` this is a crash, and the next start recovers from the log."""
        if (self.folder / "data/postmaster.pid").exists():
            self._run("pg_ctl", "stop", "--wait", f"--mode={mode}")

    def promote(self) -> None:
        self._run("pg_ctl", "promote", "--wait")

    def _run(self, program: str, *arguments: str) -> None:
        # Ctrl-C waits for the program: cut short, it would leave a server or files that we know nothing of.
        with subprocess.Popen(
            [self._programs / program, *arguments],
            cwd=self.folder,
            env={"PGDATA": "data", "PATH": os.defpath},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
            **self._as_user,
        ) as process:
            try:
                _, complaint = process.communicate()
            except BaseException:
                process.communicate()
                raise
        if process.returncode:
            log = self.folder / "log"
            raise RuntimeError(f"{program} failed: {complaint}{log.read_text() if log.exists() else ''}")


@contextmanager
def temporary_postgres(programs: Path, *settings: str, primary: Postgres | None = None) -> Iterator[Postgres]:
    """A running server, of which nothing is left afterwards."""
    with tempfile.TemporaryDirectory(prefix="moguls-postgres-") as folder:
        Path(folder).chmod(0o711)
        server = Postgres(programs, Path(folder, "postgres"), *settings, primary=primary)
        try:
            server.start()
            yield server
        finally:
            server.stop("immediate")
