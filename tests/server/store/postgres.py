"""Fixtures for a real PostgreSQL: one server for the whole run, and a new database for each test."""

import atexit
import functools
import itertools
import shutil
import tempfile
from pathlib import Path

import psycopg
import pytest

from deploy.cluster.postgres import Postgres, find_programs

_numbers = itertools.count()


@functools.cache
def shared_postgres():
    programs = find_programs()
    if programs is None:
        pytest.skip("PostgreSQL is not installed")
    folder = Path(tempfile.mkdtemp(prefix="moguls-postgres-"))
    folder.chmod(0o711)
    atexit.register(shutil.rmtree, folder)
    server = Postgres(programs, folder / "postgres")
    atexit.register(server.stop, "immediate")
    server.start()
    return server


def new_database():
    server, name = shared_postgres(), f"test{next(_numbers)}"
    sql(server.url(), f"CREATE DATABASE {name}")
    return server.url(name)


def sql(url, statement, *values):
    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(statement, values or None)
        return cursor.fetchall() if cursor.description else None
