import os
import resource
import signal
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from moguls.server.store.interface import StoreError
from moguls.server.store.postgres.database import Database
from tests.server.store.postgres import shared_postgres

pytestmark = pytest.mark.slow


def test_a_frozen_database_is_given_up_on_and_the_next_statement_gets_a_new_connection():
    with closing(Database(shared_postgres().url(), connections=1, patience_s=1)) as database:
        [(backend,)] = database.run("SELECT pg_backend_pid()")
        os.kill(backend, signal.SIGSTOP)
        try:
            with pytest.raises(StoreError, match="no answer for 1 s"):
                database.run("SELECT 1")
            assert database.run("SELECT pg_backend_pid()") != [(backend,)]
        finally:
            os.kill(backend, signal.SIGCONT)


@contextmanager
def no_descriptor_left():
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    with Path(os.devnull).open() as lowest_free:
        resource.setrlimit(resource.RLIMIT_NOFILE, (lowest_free.fileno(), limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)


def test_a_process_that_can_open_no_more_files_goes_on_with_the_connections_that_it_has():
    with closing(Database(shared_postgres().url(), connections=1, patience_s=4)) as database:
        backend = database.run("SELECT pg_backend_pid()")
        with no_descriptor_left():
            assert database.run("SELECT pg_backend_pid()") == backend
