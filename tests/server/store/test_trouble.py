"""Real stores under a real server: a write that they reject, a frozen process, and no free connection."""

import signal
import sqlite3
from contextlib import closing

import pytest
import trio

from tests.server.store.postgres import new_database, sql
from tests.server.store.scenes import peers_of
from tests.support.games import begin
from tests.support.process import ServerProcess
from tests.support.waiting import eventually

pytestmark = pytest.mark.slow

ROLL = {"id": 1, "action": {"type": "roll"}}


async def game(hello, **settings):
    return await begin([await hello(name="Ann"), await hello(name="Bob")], **settings)


@pytest.mark.parametrize("kind", ["sqlite", "postgres", "damaged postgres"])
async def test_a_write_that_the_store_rejects_breaks_only_its_table(kind, tmp_path):
    store = new_database() if "postgres" in kind else tmp_path / "a.db"
    with ServerProcess("--store", store) as server:
        async with peers_of(server) as hello:
            (doomed, _), (other, _) = await game(hello), await game(hello)
            table = doomed.table["table"]
            if kind == "postgres":
                sql(store, f"ALTER TABLE moguls.journal ADD CHECK (table_id <> '{table}')")
            elif kind == "damaged postgres":
                fail = "BEGIN RAISE 'a bad page' USING ERRCODE = 'data_corrupted'; END"
                sql(store, f"CREATE FUNCTION fail() RETURNS trigger LANGUAGE plpgsql AS $$ {fail} $$")
                rule = f"FOR EACH ROW WHEN (new.table_id = '{table}') EXECUTE FUNCTION fail()"
                sql(store, f"CREATE TRIGGER picky BEFORE INSERT ON moguls.journal {rule}")
            else:
                with closing(sqlite3.connect(store)) as db:
                    rule = f"WHEN new.table_id = '{table}' BEGIN SELECT raise(ABORT, 'no'); END"
                    db.execute(f"CREATE TRIGGER picky BEFORE INSERT ON recent {rule}")
            assert await doomed.refusal("act", **ROLL) == "table_broken"
            await other.act("roll")
            assert "BadWrite" in server.wait_for("table.broken", table=table)["exception"]
            assert not server.events("store.away")


async def test_a_stopped_process_counts_nothing_against_its_players(tmp_path):
    with ServerProcess("--store", tmp_path / "a.db", "--grace", 3) as server:
        async with peers_of(server) as hello:
            (_, away), (mover, _) = await game(hello, turn_seconds=0), await game(hello, turn_seconds=3)
            await away.reset()
            server.wait_for("player.dropped")
            server.process.send_signal(signal.SIGSTOP)
            await mover.send("act", **ROLL)
            await trio.sleep(4)
            server.process.send_signal(signal.SIGCONT)
            assert (await mover.expect("update")).get("id") == 1
            snapshot = await (await hello(token=away.token)).expect("snapshot")
            assert snapshot["state"]["phase"] == "roll"
            assert server.wait_for("server.stalled")["seconds"] >= 3.9


async def test_with_no_connection_for_reads_the_node_is_not_ready_and_the_grace_waits():
    url = new_database()
    name, admin = url.rpartition("/")[2], new_database()
    with ServerProcess("--store", url, "--grace", 2) as server:
        async with peers_of(server) as hello:
            mover, away = await game(hello, turn_seconds=0)
            sql(admin, f"ALTER DATABASE {name} ALLOW_CONNECTIONS false")
            readers = (
                "datname = %s AND query NOT LIKE '%%moguls.append%%' AND query NOT LIKE '%%moguls.take%%'"
            )
            others = "query NOT LIKE '%%moguls.nodes%%' AND query NOT LIKE '%%moguls.revoke%%'"
            sql(
                admin,
                f"SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE {readers} AND {others}",
                name,
            )
            await away.reset()
            eventually(lambda: server.get("/readyz")[0] == 503)
            await mover.act("roll")
            await trio.sleep(3)
            sql(admin, f"ALTER DATABASE {name} ALLOW_CONNECTIONS true")
            await mover.expect("resumed")
            await (await hello(token=away.token)).expect("snapshot")
            assert not server.events("player.resigned")
