"""Real servers on each kind of store, as a studio's backend and its players meet them."""

import subprocess
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path

import pytest

from deploy.cluster.postgres import find_programs
from tests.server.admin.calls import TOKEN, call_process
from tests.server.cluster.nodes import cluster
from tests.server.store.scenes import peers_of
from tests.support.process import ServerProcess

STORES = ["sqlite", pytest.param("cluster", marks=pytest.mark.slow)]


def ok(server, method, path, body=None):
    status, answer = call_process(server, path, body, method)
    assert status == 200, answer
    return answer


@contextmanager
def servers(kind, folder, *flags):
    """One server for the players, and one for the backend. On SQLite they are the same."""
    flags = "--admin-token", TOKEN, "--max-lag", 0, *flags
    if kind == "cluster":
        with cluster(2, *flags) as nodes:
            yield nodes
    else:
        with ServerProcess("--store", store := str(folder / "moguls.db"), *flags) as server:
            server.store = store
            yield server, server
        assert not [line for line in server.logs if line.get("exception")]


@asynccontextmanager
async def studio(kind, folder, *flags):
    with servers(kind, folder, *flags) as (games, backend):
        async with peers_of(games) as hello:
            yield games, backend, hello


def all_that_is_stored(server):
    """Every byte of an SQLite store's files, or every row of a database with its binary values in hex."""
    if server.store.startswith("postgres"):
        return subprocess.check_output([find_programs() / "pg_dump", server.store])
    return b"".join(file.read_bytes() for file in Path(server.store).parent.glob("moguls.db*"))
