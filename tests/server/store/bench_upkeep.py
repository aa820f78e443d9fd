"""What the store's upkeep costs and saves: python -m tests.server.store.bench_upkeep [PART…]

packing: the bytes of a four-player game, from copies of 20 whole games, and commits beside packing.
stop: how long SIGTERM takes, two seconds into the sweep of 900,000 expired guests.
guests: a newcomer's wait among a million guests, of whom only the newest 1,000 are unused.
"""

import hashlib
import sqlite3
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from statistics import mean, median, quantiles

import psycopg
import trio
from msgspec import structs
from trio.testing import MockClock

from moguls.server.store.interface import AppendMove, DropTable, SaveTable
from moguls.server.store.memory import MemoryStore
from moguls.server.store.opening import open_store
from moguls.server.table.saved.formats import Head, pack, unpack
from tests.server.store.postgres import new_database, sql
from tests.server.store.scenes import peers_of
from tests.support.games import act_plainly, begin, plain_move
from tests.support.process import ServerProcess
from tests.support.world import open_world

GAMES, COPIES = 20, 200
ENDLESS_ROUNDS = 500
EXPIRED_GUESTS, GUESTS, UNUSED = 900_000, 1_000_000, 1000


async def play_games():
    store, games = MemoryStore(), []
    async with open_world(store, ping_interval_s=1e6) as world:
        while len(games) < GAMES:
            [host] = await begin([await world.player()], bots=3, turn_seconds=0)
            while host.state["phase"] != "over" and host.state["round"] < ENDLESS_ROUNDS:
                await (act_plainly(host) if plain_move(host) else host.receive())
            if host.state["phase"] == "over":
                games.append(store.read(host.table["table"]))
            await host.ask("leave", "left")
    return games


def store_copies(store, games):
    """The moves of all tables are interleaved, as they are under play."""

    def saving(name, game, live):
        head = pack(structs.replace(unpack(game.head, Head), table=name))
        people = () if live else tuple(f"{name}-{seat}" for seat in range(4))
        return SaveTable(name, "finished", live, head, (), None, time.time(), (), people)

    copies = {f"game{number:06}": games[number % len(games)] for number in range(COPIES)}
    store.commit([saving(name, game, True) for name, game in copies.items()])
    for seq in range(1, max(len(game.entries) for game in games) + 1):
        store.commit(
            [
                AppendMove(name, *game.entries[seq - 1], None if seq % 64 else game.checkpoint)
                for name, game in copies.items()
                if seq <= len(game.entries)
            ]
        )
    store.commit([saving(name, game, False) for name, game in copies.items()])


def size_of(location):
    """With its indexes, and with no room left from deleted rows."""
    if "://" not in location:
        with closing(sqlite3.connect(location)) as db:
            db.execute("VACUUM INTO ?", [copy := f"{location}.{time.time_ns()}"])
            recent = db.execute("SELECT count(*) FROM recent").fetchone()[0]
        assert not recent, "moves that have been filed are still to be cut off"
        return Path(copy).stat().st_size
    sql(location, "VACUUM FULL")
    total = "SELECT sum(pg_total_relation_size(relid))::int8 FROM pg_stat_user_tables"
    return sql(location, total)[0][0]


def packing(locations):
    games = trio.run(play_games, clock=MockClock(autojump_threshold=0))
    lengths = [len(game.entries) for game in games]
    print(f"{GAMES} games of {min(lengths):,} to {max(lengths):,} moves, {mean(lengths):,.0f} on average")
    for kind, location in locations.items():
        with closing(open_store(location)) as store:
            empty = size_of(location)
            store_copies(store, games)
            for _ in range(100):  # Each commit cuts off some more of SQLite's `recent`.
                store.commit([])
            before = size_of(location)
            alone, beside = commit_times(store, time.sleep, 4), commit_times(store, pack_with_rests, store)
            after = size_of(location)
        print(
            f"{kind}: {(before - empty) / COPIES:,.0f} bytes a game, {(after - empty) / COPIES:,.0f} packed"
        )
        print(f"  commits alone: {alone}; beside packing: {beside}")


def pack_with_rests(store):
    """As the sweeper does."""
    while name := store.upkeep.next_to_pack():
        began_at = time.perf_counter()
        store.upkeep.pack(name)
        time.sleep(time.perf_counter() - began_at)


def commit_times(store, work, argument):
    """Of one table's moves, for as long as the work goes on in another thread."""
    store.commit([SaveTable("playing", "running", True, b"", (), None, 0)])
    times_ms = []
    with ThreadPoolExecutor(1) as thread:
        working = thread.submit(work, argument)
        while not working.done():
            began_at = time.perf_counter()
            store.commit([AppendMove("playing", len(times_ms) + 1, bytes(150))])
            times_ms.append(1000 * (time.perf_counter() - began_at))
            time.sleep(0.008)
        working.result()
    store.commit([DropTable("playing")])
    return f"median {median(times_ms):.1f} ms, p99 {quantiles(times_ms, n=100)[98]:.1f} ms"


def add_guests(location, count, first_seen_at, used=0):
    open_store(location).close()
    hashes = (hashlib.sha256(b"%d" % number).digest() for number in range(count))
    guests = [(token, token.hex()[:12], "Guest", first_seen_at + n / 1000) for n, token in enumerate(hashes)]
    played = [(f"t{n // 4:08}", player, time.time()) for n, (_, player, *_) in enumerate(guests[:used])]
    for target, rows in (("guests", sorted(guests)), ("played", played)):
        if "://" in location:
            with (
                psycopg.connect(location) as db,
                db.cursor().copy(f"COPY moguls.{target} FROM STDIN") as copy,
            ):
                for row in rows:
                    copy.write_row(row)
        elif rows:
            with closing(sqlite3.connect(location)) as db, db:
                db.execute("PRAGMA cache_size = -300000")
                db.executemany(f"INSERT INTO {target} VALUES ({','.join('?' * len(rows[0]))})", rows)


def stop(locations):
    for kind, location in locations.items():
        add_guests(location, EXPIRED_GUESTS, 0)
        with ServerProcess("--store", location) as server:
            time.sleep(2)
            began_at = time.perf_counter()
            server.process.terminate()
            server.process.wait()
        print(f"{kind}: SIGTERM took {time.perf_counter() - began_at:.2f} s")


async def greet_newcomers(server):
    """The seconds until the first is welcome, and each wait after that."""
    waits = []
    async with peers_of(server) as hello:
        began_at = time.perf_counter()
        while len(waits) <= 100:
            try:
                await hello(name="New")
            except AssertionError:  # It was refused.
                continue
            waits.append(time.perf_counter() - began_at)
            began_at = time.perf_counter()
    return waits[0], waits[1:]


def guests(locations):
    for kind, location in locations.items():
        add_guests(location, GUESTS, time.time() - 86_400, used=GUESTS - UNUSED)
        with ServerProcess("--store", location) as server:
            while "moguls_guests 1e+06" not in str(server.get("/metrics")):
                time.sleep(0.1)
            first, waits = trio.run(greet_newcomers, server)
        print(
            f"{kind}: the first newcomer after a start got in after {first:.1f} s, "
            f"and the next 100 in {1000 * median(waits):.0f} ms each, and {1000 * max(waits):.0f} ms at most"
        )


if __name__ == "__main__":
    for part in (packing, stop, guests):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            with tempfile.TemporaryDirectory() as folder:
                part({"SQLite": f"{folder}/bench.db", "PostgreSQL": new_database()})
