"""From one server on SQLite to several on PostgreSQL."""

import json

import pytest

from tests.server.cluster.nodes import cluster, tables_of
from tests.server.observe.reading import moguls
from tests.server.store.postgres import new_database
from tests.support.games import begin, catch_up, play_until
from tests.support.process import ServerProcess
from tests.support.waiting import eventually

pytestmark = pytest.mark.slow


async def test_a_game_begun_on_sqlite_is_finished_on_nodes_that_start_together(guests, tmp_path):
    file, url, record = tmp_path / "moguls.db", new_database(), tmp_path / "record.json"
    with ServerProcess("--store", file) as single:
        before = await begin([await guests.greet(single) for _ in range(3)], round_limit=12, start_cash=2000)
        await play_until(before, lambda state: before[0].seq > 66)  # Past a checkpoint.
        await catch_up(before)
        assert single.stop() == 0
    table = before[0].table["table"]
    assert "Copied 1 live tables" in moguls("store", "copy", file, url).stdout

    with cluster(3, url=url) as nodes:
        eventually(lambda: any(map(tables_of, nodes)))
        [owner] = filter(tables_of, nodes)
        after = [await guests.resume(owner, peer) for peer in before]
        for old, new in zip(before, after, strict=True):
            assert (new.seat, new.seq, new.last_id, new.state) == (old.seat, old.seq, old.last_id, old.state)
        await play_until(after, lambda state: state["phase"] == "over")
        record.write_bytes(nodes[0].get(f"/records/{table}")[1])
    last_step = moguls("replay", "--json", record).stdout.splitlines()[-1]
    assert json.loads(last_step)["state"] == after[0].state
