"""Records and moves are built as the client reads them."""

import gzip
import json
import sys
from types import SimpleNamespace

import pytest
import trio
import trio.testing

from moguls.engine.records import verify_record
from moguls.server.http import downloads
from moguls.server.net.listener import serve_stream
from moguls.server.store.interface import StoreError
from moguls.server.table.saved.formats import Entry, pack
from moguls.server.table.saved.history import stored_moves
from tests.support.games import begin, catch_up, play_until
from tests.support.http import HttpConnection, ask

PAGE = 40
ROUTES = ["/records/{}", "/records/{}/steps", "/tables/{}/moves"]


@pytest.fixture
async def table(world):
    """A finished game of a few hundred moves, with haggling."""
    peers = await begin(await world.players(2), turn_seconds=0, round_limit=40)
    await peers[0].act("offer", to=1, give={"cash": 1})
    await catch_up(peers)
    await peers[1].act("decline", offer=peers[1].state["offer"]["id"], counter={"give": {"cash": 2}})
    await catch_up(peers)
    await play_until(peers, lambda state: state["phase"] == "over")
    assert peers[0].seq > 4 * PAGE
    return peers[0].table["table"]


def as_if_long(monkeypatch):
    monkeypatch.setattr(downloads, "_ITEMS_IN_A_PIECE", 10)
    monkeypatch.setattr(downloads, "_SENT_WHOLE_BYTES", 100)
    monkeypatch.setattr("moguls.server.table.saved.history.MOVES_READ_AT_ONCE", PAGE)


def note_reads(world, monkeypatch, then=lambda after, entries: entries):
    store, reads = world.node.store.sync, []
    moves = store.moves
    monkeypatch.setattr(store, "moves", lambda *at: reads.append(at[1]) or then(at[1], moves(*at)))
    return reads


async def request_unread(world, path, address="192.0.2.1"):
    near, far = trio.testing.lockstep_stream_pair()
    world.nursery.start_soon(serve_stream, far, address, world.node.acceptor.admit)
    await near.send_all(f"GET {path} HTTP/1.1\r\nHost: x\r\n\r\n".encode())
    await trio.sleep(0.1)
    return near


@pytest.mark.parametrize("route", ROUTES)
async def test_an_answer_in_pieces_equals_the_whole_one(world, table, route, monkeypatch):
    whole = await ask(world, path := route.format(table))
    assert int(whole.headers["content-length"]) == len(whole.body)
    as_if_long(monkeypatch)
    connection = await HttpConnection.to(world)
    assert (await connection.ask(path, "HEAD")).status == 200
    pieces, packed = await connection.ask(path), await connection.ask(path, Accept_Encoding="gzip")
    assert pieces.headers["transfer-encoding"] == "chunked"
    assert pieces.body == gzip.decompress(packed.body) == whole.body


async def test_a_record_in_pieces_verifies(world, table, monkeypatch):
    as_if_long(monkeypatch)
    body = (await ask(world, f"/records/{table}")).body
    assert len(json.loads(body)["haggling"]) == 1
    verify_record(body)


@pytest.mark.parametrize("route", ROUTES)
async def test_what_is_not_read_is_not_built_and_a_hang_up_ends_it(world, table, route, monkeypatch):
    as_if_long(monkeypatch)
    reads, sockets = note_reads(world, monkeypatch), world.node.acceptor.sockets.total
    stream = await request_unread(world, route.format(table))
    assert reads == [0]
    await stream.aclose()
    await trio.sleep(0.1)
    assert (reads, world.node.acceptor.sockets.total) == ([0], sockets)


def test_a_reader_that_waits_holds_few_objects_and_then_gets_every_move():
    """The heap is weighed in objects, so thousands for each download would set off a full collection."""

    def moves(table, after, most):
        seqs = range(after + 1, min(after + most, 12_345) + 1)
        return [(seq, pack(Entry(0, {"type": "roll"}, seq, None, [], {}, {}))) for seq in seqs]

    before = sys.getallocatedblocks()
    readers = [stored_moves(SimpleNamespace(moves=moves), "table") for _ in range(12)]
    assert [next(reader)[0] for reader in readers] == [1] * 12
    assert sys.getallocatedblocks() - before < 12 * 2000
    assert [(seq, entry.id) for seq, entry in readers[0]] == [(seq, seq) for seq in range(2, 12_346)]


@pytest.mark.config(per_address=100)
async def test_an_address_has_a_few_downloads_at_once_and_holds_up_no_other(world, table, monkeypatch):
    as_if_long(monkeypatch)
    reads = note_reads(world, monkeypatch)
    streams = [await request_unread(world, f"/records/{table}") for _ in range(20)]
    assert len(reads) == downloads.DOWNLOADS_AT_ONCE
    await streams[0].aclose()
    await trio.sleep(0.1)
    assert len(reads) == downloads.DOWNLOADS_AT_ONCE + 1
    with trio.fail_after(0.01):
        assert (await (await HttpConnection.to(world, "198.51.100.7")).ask(f"/records/{table}")).status == 200


@pytest.mark.config(per_address=100, rate=50)
async def test_a_download_is_charged_by_its_length(world, table, monkeypatch):
    as_if_long(monkeypatch)
    seconds = []
    for after in (0, 4 * PAGE):
        await trio.sleep(20)
        began_at = trio.current_time()
        await ask(world, f"/tables/{table}/moves?after={after}")
        seconds.append(trio.current_time() - began_at)
    assert seconds[0] - seconds[1] > 4 * PAGE / 10 * 0.003


def a_gap(after, entries):
    return entries[1:] if after else entries


def no_end(after, entries):
    return [] if after else entries


def store_away(after, entries):
    if after:
        raise StoreError("The store is down.")
    return entries


@pytest.mark.parametrize(("fault", "status"), [(a_gap, 500), (no_end, 500), (store_away, 503)])
async def test_a_fault_half_way_never_looks_like_a_whole_answer(world, table, fault, status, monkeypatch):
    monkeypatch.setattr("moguls.server.table.saved.history.MOVES_READ_AT_ONCE", PAGE)
    note_reads(world, monkeypatch, fault)
    assert (await world.http(f"/records/{table}"))[0] == status
    as_if_long(monkeypatch)
    status, body = await world.http(f"/records/{table}")
    assert status == 200
    assert not body.endswith(b"0\r\n\r\n")
    assert len(world.events("table.unreadable")) == (0 if fault is store_away else 2)
