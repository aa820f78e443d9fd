"""Everyone can see why a player is out, and the clock warns before it puts one out."""

import json

import pytest
from msgspec.structs import replace

from moguls.server.table.messages import Expel
from moguls.server.table.saved.formats import Head, pack, unpack
from tests.support.games import begin, play_to_the_end, play_until
from tests.support.world import ShakyStore, open_world

WAYS_OUT = {
    "resigned": lambda world, peer: peer.act("resign"),
    "left": lambda world, peer: peer.ask("leave", "left"),
    "disconnected": lambda world, peer: peer.reset(),
    "removed": lambda world, peer: world.node.registry.handles[peer.table["table"]].ask(Expel(peer.player)),
}


def reasons(message):
    return [seat.get("out_because") for seat in message["seats"]]


class EarlierStore(ShakyStore):
    """Keeps heads as earlier releases wrote them, with no reasons and no result."""

    def commit(self, writes):
        return super().commit([self._strip(write) if hasattr(write, "head") else write for write in writes])

    def _strip(self, write):
        head = unpack(write.head, Head)
        head.result = None
        for member in head.members:
            member.out_because = None
        return replace(write, head=pack(head))


@pytest.mark.parametrize("make_store", [ShakyStore, EarlierStore])
@pytest.mark.parametrize("reason", WAYS_OUT)
async def test_the_reason_shows_at_once_after_a_restart_and_with_the_record(
    reason, make_store, autojump_clock
):
    store, expected = make_store(), [None, reason, None]
    async with open_world(store, ping_interval_s=1e6) as world:
        first, gone, _ = await begin(await world.players(3), turn_seconds=0)
        await WAYS_OUT[reason](world, gone)
        await first.expect("update", within=61)
        assert reasons(await first.expect("table", within=0.1)) == expected
    async with open_world(store, seed=2) as world:
        first = await world.come_back(first)
        assert reasons(await first.ask("sync", "snapshot")) == expected
        await first.act("resign")
        _, body = await world.http(f"/records/{first.table['table']}/steps")
        assert reasons(json.loads(body)) == ["resigned", reason, None]
        assert json.loads(body)["steps"][0].get("cause", "resigned") == reason


async def test_a_bankrupt_is_called_so(world):
    [ann] = await begin([await world.player()], bots=1, start_cash=1000, turn_seconds=0)
    await play_to_the_end(ann)
    assert set(reasons(await ann.expect("table", status="finished"))) == {None, "bankrupt"}


async def test_the_deadline_counts_missed_turns_and_marks_the_one_that_resigns(world):
    idler, other = await begin(await world.players(2), turn_seconds=30)
    deadlines = []
    while other.state["phase"] != "over":
        if other.moves:
            await play_until([other], lambda state: state["turn"] == idler.seat)
        else:
            deadlines.append(other.seen[-1].get("deadline"))
            await other.expect("update")
    warnings = [(each.get("missed", 0), each.get("final", False)) for each in deadlines if each]
    assert list(dict.fromkeys(warnings))[-3:] == [(1, False), (2, False), (2, True)]
    assert warnings.count((2, True)) == 1
    assert reasons(await other.expect("table")) == ["idle", None]


async def test_a_snapshot_says_which_past_moves_the_clock_made(world):
    maker, taker = await begin(await world.players(2), turn_seconds=30)
    await maker.act("offer", to=taker.seat, give={"cash": 1})
    await maker.expect("update", cause="clock")
    snapshot = await maker.ask("sync", "snapshot")
    assert snapshot["past_causes"] == [{"at": 1, "seat": taker.seat, "cause": "clock"}]
    assert snapshot["past"][1]["type"] == "declined"
