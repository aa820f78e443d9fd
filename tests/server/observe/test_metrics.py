import trio

from moguls.server.actors.actor import SLOW_S
from tests.server.observe.scraping import families, scrape
from tests.support.games import begin
from tests.support.world import ShakyStore, open_world


async def test_play_is_counted_and_no_series_appears_that_was_not_there_at_zero(world):
    before = await scrape(world)
    first, second, third = await begin(await world.players(3))
    await first.act("roll")
    assert await second.refusal("act", id=1, action={"type": "roll"}) == "not_your_turn"
    assert await second.refusal("nonsense") == "bad_message"
    assert (await world.http(b"nonsense\r\n\r\n"))[0] == 400
    await third.ask("leave", "left")

    after = await scrape(world)
    assert after.keys() == before.keys()
    counted = ("commands_total", "command_seconds_count", "command_seconds_bucket +Inf", "tables running")
    refusals = [f"refusals_total {code}" for code in ("not_your_turn", "bad_message", "bad_request")]
    for name in (*counted, *refusals, "resignations_total left"):
        assert (before[name], after[name]) == (0, 1), name
    assert (after["connections"], after["ready"]) == (3, 1)
    assert all(name.startswith("moguls_") for name in await families(world))


async def test_a_duration_falls_in_each_bucket_that_it_does_not_pass(world):
    for seconds in (0.001, 0.0011, 60):
        world.node.metrics.commands.add(seconds)
    values = await scrape(world)
    assert [values[f"command_seconds_bucket {le}"] for le in ("0.001", "0.0025", "10.0", "+Inf")] == [
        1,
        2,
        2,
        3,
    ]
    assert values["command_seconds_sum"] == 60.0021


async def test_the_gauges_say_why_a_node_takes_no_new_games(autojump_clock):
    store = ShakyStore()
    async with open_world(store) as world:
        store.down = True
        await trio.sleep(2)
        values = await scrape(world)
        assert [values[name] for name in ("store_paused", "ready", "draining", "overloaded")] == [1, 0, 0, 0]
        world.node.registry.draining = world.node.lag.overloaded = True
        values = await scrape(world)
        assert (values["draining"], values["overloaded"]) == (1, 1)


async def test_only_a_slow_move_is_logged(autojump_clock):
    commit_s = 0.001

    async def on_a_disk(call, *args):
        await trio.sleep(commit_s)
        return call(*args)

    async with open_world(ShakyStore(), offload=on_a_disk) as world:
        first, second, _ = await begin(await world.players(3))
        await first.act("resign")
        commit_s = 2 * SLOW_S
        await second.act("resign")
        [slow] = world.events("table.slow")
        assert (slow["table"], slow["seq"]) == (first.table["table"], 2)
        assert slow["seconds"] >= commit_s
