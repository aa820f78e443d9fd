"""Fixtures for a real PostgreSQL: one server for the whole run, and a new database for each test."""

import atexit
import functools
import itertools
from contextlib import ExitStack, contextmanager

import psycopg
import pytest

from deploy.cluster.postgres import find_programs, temporary_postgres

_numbers = itertools.count()


@functools.cache
def shared_postgres():
    programs = find_programs()
    if programs is None:
        pytest.skip("PostgreSQL is not installed")
    # The tests crash the server and never the machine, and recovery would sync every test's database.
    until_exit = ExitStack()
    server = until_exit.enter_context(temporary_postgres(programs, "fsync=off"))
    atexit.register(until_exit.close)  # Only now, so that it runs before `tempfile` deletes the folder.
    return server


@contextmanager
def outage(mode="immediate"):
    """The shared server is down inside the block."""
    shared_postgres().stop(mode)
    try:
        yield
    finally:
        shared_postgres().start()


def new_database():
    server, name = shared_postgres(), f"test{next(_numbers)}"
    sql(server.url(), f"CREATE DATABASE {name}")
    return server.url(name)


def sql(url, statement, *values):
    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(statement, values or None)
        return cursor.fetchall() if cursor.description else None
