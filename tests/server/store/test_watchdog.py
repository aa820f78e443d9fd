import os
import signal
from contextlib import closing

import pytest

from moguls.server.store.interface import StoreError
from moguls.server.store.postgres.database import Database
from tests.server.store.postgres import shared_postgres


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
