"""Real nodes on a real PostgreSQL, and the load tester's traffic on them."""

import json
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

from tests.server.store.postgres import new_database, shared_postgres, sql
from tests.support.process import TIMEOUT_S, ServerProcess


@contextmanager
def cluster(size, *flags, url=None):
    """Starts the nodes together on an empty database. Each has that database's URL as `store`."""
    url = url or new_database()
    nodes = [ServerProcess("--store", url, *flags) for _ in range(size)]
    with ExitStack() as running:
        with ThreadPoolExecutor(size) as threads:
            list(threads.map(running.enter_context, nodes))
        for node in nodes:
            node.store = url
            node.wait_for("cluster.joined")
        yield nodes
    assert shared_postgres().password not in json.dumps([node.logs for node in nodes])


def eventually(condition):
    deadline = time.monotonic() + TIMEOUT_S
    while not condition():
        assert time.monotonic() < deadline, "it never came true"
        time.sleep(0.1)


def moves_stored(node):
    return sql(node.store, "SELECT count(*) FROM moguls.journal")[0][0]


@contextmanager
def traffic(nodes, report, *flags):
    """Runs the load tester until the block ends. Gives a dictionary that then holds its results."""
    urls = [part for node in nodes for part in ("--url", node.ws_url)]
    command = [sys.executable, "-m", "moguls.server", "loadtest", *urls, "--json", report, *map(str, flags)]
    results = {}
    with subprocess.Popen([*command, "--duration", "3600"], stdout=subprocess.PIPE, text=True) as tester:
        try:
            yield results
        finally:
            tester.send_signal(2)
            results["output"] = tester.communicate(timeout=TIMEOUT_S)[0]
    results |= json.loads(report.read_text())
