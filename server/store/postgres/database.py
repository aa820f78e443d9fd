"""Connections that follow the primary and never wait for ever, and errors that never show the password."""

import logging
import socket
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, LiteralString

import psycopg
from psycopg.conninfo import conninfo_to_dict
from psycopg.rows import TupleRow
from psycopg_pool import ConnectionPool, PoolTimeout

from moguls.server.store.interface import BadWrite, StoreError
from moguls.server.store.location import describe
from moguls.server.store.postgres.hosts import last_host_first, remember_host
from moguls.server.store.postgres.watchdog import Watchdog

CONNECTION_WAIT_S = 1.0

_DEFAULTS = {"connect_timeout": "3", "application_name": "moguls", "client_encoding": "utf8"}
_TARGETS_WITH_THE_PRIMARY = ("any", "read-write", "primary", "prefer-standby")
# Every query should use an index, even if its plan was made while the tables were small.
_SESSION = """
    SELECT set_config('statement_timeout', %s, false),
           set_config('default_transaction_isolation', 'read committed', false),
           set_config('enable_seqscan', 'off', false),
           set_config('jit', 'off', false),
           set_config('plan_cache_mode', 'force_generic_plan', false),
           set_config('synchronous_commit',
                      replace(current_setting('synchronous_commit'), 'off', 'on'), false)
"""

# Besides bad data, the SQLSTATEs that blame a write: a constraint, a size, a trigger, or a damaged row.
_BAD_WRITE = ("23", "54", "P0", "XX001", "XX002")

# The pool would log each failed attempt to connect, and its own closing. Callers log their StoreError.
logging.getLogger("psycopg").addHandler(logging.NullHandler())
logging.getLogger("psycopg").propagate = False


class _Connection(psycopg.Connection[TupleRow]):
    """The watchdog gets a `duplicate` of the socket, since libpq may close its own and the number be reused.

    It lasts as long as the connection, so that a process with no descriptor left can still commit.
    """

    duplicate: socket.socket

    def close(self) -> None:
        super().close()
        if hasattr(self, "duplicate"):
            self.duplicate.close()


def _options(url: str, read_only: bool) -> dict[str, Any]:
    try:
        options = conninfo_to_dict(url)
    except (psycopg.Error, ValueError):
        options = None  # The parser's own words would quote the URL.
    if options is None or str(options.get("port", "")).strip("0123456789,"):
        raise StoreError(
            "The store's URL is not like postgresql://USER:PASSWORD@HOST:PORT/DATABASE, "
            "or has an unknown option. In a password, write % as %25."
        )
    if not read_only:
        if (target := options.get("target_session_attrs", "any")) not in _TARGETS_WITH_THE_PRIMARY:
            raise StoreError(
                f"The store's URL has target_session_attrs={target}, but this command has to write. "
                "Leave that option out."
            )
        options["target_session_attrs"] = "read-write"
    return _DEFAULTS | options


@contextmanager
def _explained(url: str) -> Iterator[None]:
    try:
        yield
    except PoolTimeout:
        raise StoreError(f"The database {describe(url)} cannot be reached.") from None
    except TimeoutError as error:
        raise StoreError(f"The database {describe(url)} cannot be used: {error}") from None
    except psycopg.Error as error:
        cause = error.diag.message_primary or " ".join(str(error).partition("\n")[0].split())
        bad = isinstance(error, psycopg.DataError) or str(error.sqlstate).startswith(_BAD_WRITE)
        kind = BadWrite if bad else StoreError
        raise kind(f"The database {describe(url)} cannot be used: {cause}") from None


@contextmanager
def session(url: str, *, read_only: bool = False) -> Iterator[psycopg.Connection[TupleRow]]:
    """One connection in autocommit mode and with no deadline, for migrating and copying."""
    options = _options(url, read_only)
    with _explained(url), psycopg.connect(autocommit=True, **options) as connection:
        remember_host(url, connection.info)
        yield connection


class Database:
    """A pool for one kind of work, so that no kind waits behind another.

    Unless `read_only`, it reads only where it could write, so that no table is restored from a stale copy.
    """

    def __init__(self, url: str, *, connections: int, patience_s: float, read_only: bool = False) -> None:
        self._url, self._patience_s, self._read_only = url, patience_s, read_only
        options = _options(url, read_only)
        self._watchdog = Watchdog(patience_s)
        self._pool = ConnectionPool(
            connection_class=_Connection,
            kwargs=lambda: {"autocommit": True, **last_host_first(url, options)},
            configure=self._configure,
            min_size=0,
            max_size=connections,
            timeout=CONNECTION_WAIT_S,
            reconnect_timeout=0,  # Our callers retry, and sooner than the pool's backoff would.
            num_workers=1,
            open=True,
        )

    def _configure(self, connection: _Connection) -> None:
        remember_host(self._url, connection.info)
        try:
            connection.duplicate = socket.socket(fileno=socket.dup(connection.fileno()))
            with self._watchdog.watching(connection.duplicate):
                connection.execute(_SESSION, [str(round(self._patience_s * 900))])
        except Exception:
            connection.close()
            raise

    def run(self, sql: LiteralString, values: Sequence[object] | Mapping[str, object] = ()) -> list[TupleRow]:
        """The rows of one statement, which must be safe to repeat.

        It is a transaction of its own, so a node that freezes never holds a lock.
        """
        with _explained(self._url):
            try:
                return self._run(sql, values)
            except (PoolTimeout, psycopg.errors.QueryCanceled):
                raise
            except (psycopg.OperationalError, psycopg.errors.ReadOnlySqlTransaction):
                # A deadlock, or connections from before a restart or a failover.
                self._pool.drain()
                return self._run(sql, values)

    def _run(self, sql: LiteralString, values: Sequence[object] | Mapping[str, object]) -> list[TupleRow]:
        connection = self._pool.getconn()
        try:
            with self._watchdog.watching(connection.duplicate):
                cursor = connection.execute(sql, values, prepare=True, binary=True)
            demoted = connection.info.parameter_status("default_transaction_read_only") == "on"
            if demoted and not self._read_only:
                raise psycopg.errors.ReadOnlySqlTransaction("it has turned read-only")
            return cursor.fetchall() if cursor.rownumber is not None else []
        finally:
            if connection.broken:  # The pool would drop it without closing it.
                connection.close()
            self._pool.putconn(connection)

    def close(self) -> None:
        self._pool.close(timeout=0)
        self._watchdog.close()
