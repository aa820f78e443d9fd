"""Opening the file, keeping other servers out, and saying what is wrong with it."""

import os
import re
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from filelock import lock_descriptor

from moguls.server.store.interface import BadWrite, StoreError
from moguls.server.store.sqlite.schema import APPLICATION_ID, MIGRATIONS, migrate

LOCK_WAIT_S = 2.0
WATCH_EVERY_S = 0.5
OWNER_ONLY = 0o600  # The file holds the secrets of running games.

_BAD_DATA = (sqlite3.DataError, sqlite3.IntegrityError, sqlite3.ProgrammingError)
_CAUSES = {
    sqlite3.SQLITE_FULL: "cannot be written: the disk is full",
    sqlite3.SQLITE_IOERR: "cannot be read or written: the disk is full or failing",
    sqlite3.SQLITE_BUSY: "is locked by another program",
    sqlite3.SQLITE_CORRUPT: "is damaged: restore it from a backup",
    sqlite3.SQLITE_NOTADB: "is damaged, or is not a Moguls store",
    sqlite3.SQLITE_READONLY: "cannot be written: check the permissions of the file and its folder",
    sqlite3.SQLITE_CANTOPEN: "cannot be opened: check the permissions of the file and its folder",
}


def explain(path: Path, error: sqlite3.Error | OSError) -> StoreError:
    if isinstance(error, OSError):
        return StoreError(f"The store {path} cannot be opened: {error.strerror}.")
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    kind = BadWrite if isinstance(error, _BAD_DATA) or code == sqlite3.SQLITE_CORRUPT else StoreError
    return kind(f"The store {path} {_CAUSES.get(code, 'cannot be used')} ({error}).")


@contextmanager
def explained(path: Path) -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, OSError) as error:
        raise explain(path, error) from error


def _beside(path: Path, suffix: str) -> Path:
    return Path(os.path.realpath(path) + suffix)


def _size(path: Path) -> int:
    try:
        return path.stat().st_size
    except FileNotFoundError:
        return 0


def log_size(path: Path) -> int:
    return _size(_beside(path, "-wal"))


def _refuse_orphaned_log(path: Path) -> None:
    """SQLite would delete the log, and start an empty store as if nothing had happened."""
    log = _beside(path, "-wal")
    if _size(log) and not _size(path):
        raise StoreError(
            f"The store {path} is missing or empty, but {log} holds moves of it. "
            "Put the store back, or move that file away to start with no games."
        )


class Watch:
    """Notices when a file of an open store is removed or replaced, after which commits would be lost."""

    def __init__(self, path: Path) -> None:
        self._files = {file: file.stat() for file in (_beside(path, end) for end in ("", "-wal", ".lock"))}
        self._due_at = 0.0

    def check(self) -> None:
        if time.monotonic() < self._due_at:
            return
        for file, opened in self._files.items():
            if not (file.exists() and os.path.samestat(file.stat(), opened)):
                raise StoreError(
                    f"The store's file {file} was removed or replaced while in use. "
                    "Put the same file back, or restart the server."
                )
        self._due_at = time.monotonic() + WATCH_EVERY_S


def lock(path: Path) -> BinaryIO:
    """Be the file's only server until the result is closed or the process dies. Creates a missing file."""
    if path.is_dir():
        raise StoreError(f"The store {path} is a folder: name a file, such as {path / 'moguls.db'}.")
    if not path.parent.is_dir():
        raise StoreError(f"The store {path} cannot be created: the folder {path.parent} does not exist.")
    _refuse_orphaned_log(path)
    # A file of its own, because closing any handle on the database would drop SQLite's locks on it.
    held = os.fdopen(os.open(_beside(path, ".lock"), os.O_RDWR | os.O_CREAT, OWNER_ONLY), "rb")
    try:
        if not lock_descriptor(held.fileno(), blocking=False):
            raise StoreError(f"The store {path} is in use by another Moguls server. Stop that one first.")
        if not path.exists():
            path.touch(OWNER_ONLY)
    except BaseException:
        held.close()
        raise
    return held


def uri_of(path: Path) -> str:
    """SQLite refuses a host in a URI, so that of a Windows share goes into the path."""
    return re.sub("^file://(?!/)", "file:////", path.as_uri())


def connect(path: Path, *, read_only: bool) -> sqlite3.Connection:
    """A connection in autocommit mode. One that writes needs the `lock`, and migrates the file."""
    _refuse_orphaned_log(path)
    if not path.is_file():
        raise StoreError(f"There is no store file at {path}.")
    db = sqlite3.connect(
        f"{uri_of(path.resolve())}?mode={'ro' if read_only else 'rw'}",
        uri=True,
        timeout=LOCK_WAIT_S,
        isolation_level=None,
        check_same_thread=False,
        cached_statements=512,
    )
    try:
        version = _format_of(db, path)
        if not read_only:
            _prepare_to_write(db, path, version)
        elif version == 0:
            raise StoreError(f"The file {path} is empty: no server has stored anything in it.")
    except BaseException:
        db.close()
        raise
    return db


def _format_of(db: sqlite3.Connection, path: Path) -> int:
    """The file's format version; 0 for a new file."""
    application, version, objects = db.execute(
        "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    if application != APPLICATION_ID and (application or version or objects):
        raise StoreError(f"The file {path} is another program's database, not a Moguls store.")
    if version > len(MIGRATIONS):
        raise StoreError(
            f"The store {path} has format {version}, from a newer Moguls; "
            f"this one reads up to format {len(MIGRATIONS)}. Upgrade Moguls."
        )
    return int(version)


def _prepare_to_write(db: sqlite3.Connection, path: Path, version: int) -> None:
    if version == 0 and hasattr(os, "geteuid") and path.stat().st_uid == os.geteuid():
        path.chmod(OWNER_ONLY)
    if version == 0:
        db.execute("PRAGMA auto_vacuum = INCREMENTAL")  # Later on, it takes a VACUUM to turn this on.
    db.executescript(
        """
        PRAGMA synchronous = FULL;
        PRAGMA fullfsync = ON;
        PRAGMA journal_mode = WAL;
        PRAGMA journal_size_limit = 33554432;
        PRAGMA secure_delete = FAST;
        PRAGMA temp_store = MEMORY;
        BEGIN IMMEDIATE;  -- Find out now, not at the first move, that the file is locked.
        COMMIT;
        """
    )
    migrate(db, version)
