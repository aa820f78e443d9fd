"""Things that happen at nearly the same moment. The simulation found each of these."""

import pytest
import trio

from moguls.server.store.interface import StoreError
from tests.support.games import begin, gather
from tests.support.world import ShakyStore, open_world


class BadWeather:
    """Calls to the store hang until `clear_at`, or fail until then."""

    def __init__(self, hangs, writes_only=False):
        self.store, self.clear_at = ShakyStore(), 0
        self._hangs, self._writes_only = hangs, writes_only

    async def offload(self, call, *args):
        await trio.sleep(0.001)
        if trio.current_time() < self.clear_at and (call == self.store.commit or not self._writes_only):
            if not self._hangs:
                raise StoreError("The store is down.")
            await trio.sleep_until(self.clear_at)
        return call(*args)

    def open_world(self, **config):
        return open_world(self.store, offload=self.offload, ping_interval_s=1e6, **config)


async def test_a_seat_that_is_still_being_stored_is_found_after_two_reconnections(autojump_clock):
    weather = BadWeather(hangs=True, writes_only=True)
    async with weather.open_world() as world:
        host, first = await world.players(2)
        table = await gather([host])
        weather.clear_at = trio.current_time() + 1
        await first.send("join", table=table)
        await trio.sleep(0.1)
        second, third = await world.connect(), await world.connect()
        await second.send("hello", token=first.token)
        await trio.sleep(0.0005)
        await third.send("hello", token=first.token)
        assert (await third.expect("welcome")).get("table") == table


@pytest.mark.parametrize("hangs", [False, True], ids=["failing", "hanging"])
@pytest.mark.parametrize("begun", [False, True], ids=["lobby", "game"])
async def test_an_outage_that_begins_just_before_the_grace_ends_costs_no_seat(hangs, begun, autojump_clock):
    weather = BadWeather(hangs)
    async with weather.open_world(grace_s=10.5) as world:
        peers = await world.players(2)
        await (begin if begun else gather)(peers)
        await peers[1].reset()
        await trio.sleep(10.3)
        weather.clear_at = trio.current_time() + 30
        await peers[0].expect("resumed")
        back = await world.come_back(peers[1])
        await trio.sleep(20)
        assert back.table is not None
        assert not world.resignations()
        assert not world.events("player.left")


async def test_a_ping_that_a_closing_table_has_not_read_still_gets_its_pong(autojump_clock):
    async with BadWeather(hangs=True).open_world() as world:
        host, spectator = await world.players(2)
        await spectator.ask("watch", "table", table=await gather([host]))
        await host.ask("leave", "left")
        await spectator.send("ping")
        await spectator.expect("left", reason="closed")
        await spectator.expect("pong")
