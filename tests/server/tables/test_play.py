import pytest
import trio

from moguls.engine import Game
from moguls.protocol.checksum import checksum
from moguls.server.table.chat import LINES_AT_ONCE
from tests.support.games import begin, catch_up, gather, play_to_the_end, play_until

ROLL = {"type": "roll"}


async def test_everyone_gets_the_same_update(world):
    peers = await begin([await world.player(), await world.player(encoding="json")])
    watcher = await world.player()
    snapshot = await watcher.ask("watch", "snapshot", table=peers[0].table["table"])
    assert not {"seat", "last_id"} & snapshot.keys()
    update = await peers[0].act("roll")
    assert (update["seq"], update["seat"], update["id"]) == (1, 0, 1)
    assert await peers[1].expect("update") == await watcher.expect("update") == update


async def test_a_refusal_goes_to_the_sender_alone_and_uses_up_no_id(world):
    first, second = await begin(await world.players(2))
    error = await second.ask("act", "error", id=7, action=ROLL)
    assert error == {"type": "error", "code": "not_your_turn", "message": "It is not your turn.", "id": 7}
    assert await first.idle(1) == []
    assert (await second.ask("sync", "snapshot"))["last_id"] == 0


@pytest.mark.parametrize("move_id", [0, 4, 5])
async def test_an_id_that_is_not_above_the_last_is_never_applied(world, move_id):
    first, _ = await begin(await world.players(2))
    await first.ask("act", "update", id=5, action=ROLL)
    assert await first.refusal("act", id=move_id, action={"type": "resign"}) == "duplicate"
    assert (await first.catch_up())["seq"] == 1


async def test_a_pong_has_the_checksum_of_the_patched_state(world):
    peers = await begin(await world.players(2))
    await play_until(peers, lambda state: state["round"] == 4)
    assert await peers[0].catch_up() == {
        "type": "pong",
        "seq": peers[0].seq,
        "checksum": checksum(peers[0].state),
    }


async def test_one_who_returns_gets_the_recent_events_and_chat_as_past(world):
    first, second = await begin(await world.players(2))
    events = (await first.act("roll"))["events"]
    await second.ask("chat", "chat", text="<b>hi</b>")
    back = await world.come_back(first)
    _, _, snapshot, chat, _ = back.seen
    assert snapshot["past"] == events
    assert (chat["past"], [line["text"] for line in chat["lines"]]) == (True, ["<b>hi</b>"])
    assert "hi</b>" not in str(world.logs)


async def test_chat_is_bounded_in_length_rate_and_history(world):
    host, guest = await world.players(2)
    table = await gather([host])
    assert await host.refusal("chat", text="x" * 301) == "bad_message"
    for _ in range(LINES_AT_ONCE):
        await host.ask("chat", "chat", text="quick")
    assert await host.refusal("chat", text="quick") == "chat_too_fast"
    for number in range(110):
        await trio.sleep(2.1)
        await host.ask("chat", "chat", text=str(number))
    lines = (await guest.ask("join", "chat", table=table))["lines"]
    assert [line["text"] for line in lines] == [str(number) for number in range(10, 110)]


async def test_spectators_are_counted_in_batches_and_have_no_say(world):
    first, _ = await begin(await world.players(2))
    watchers = await world.players(5)
    for watcher in watchers:
        await watcher.ask("watch", "snapshot", table=first.table["table"])
    assert [message["spectators"] for message in await first.idle(2)] == [5]
    assert await watchers[0].refusal("act", id=1, action=ROLL) == "not_seated"
    assert await watchers[0].refusal("chat", text="psst") == "not_seated"
    await watchers[0].close(1000)
    await watchers[1].reset()
    assert [message["spectators"] for message in await first.idle(2)] == [3]
    assert world.resignations() == []


@pytest.mark.config(bot_delay_s=2)
async def test_a_bot_pauses_before_it_moves_and_its_moves_have_no_id(world):
    (ann,) = await begin([await world.player()], bots=1)
    await play_until([ann], lambda state: state["turn"] != ann.seat)
    since = trio.current_time()
    update = await ann.expect("update")
    assert trio.current_time() - since == pytest.approx(2, abs=0.01)
    assert (update["cause"], "id" in update) == ("bot", False)


async def test_a_rematch_brings_those_who_want_it_to_one_new_table(world):
    peers = await begin(await world.players(2), bots=1, round_limit=1)
    old = peers[0].table
    assert await peers[0].refusal("rematch") == "not_finished"
    async with trio.open_nursery() as nursery:
        for peer in peers:
            nursery.start_soon(play_to_the_end, peer)
    await peers[0].send("rematch")
    new = await peers[0].expect("table", status="lobby")
    await peers[1].expect("table", rematch=new["table"])
    await peers[1].send("rematch")
    await peers[1].expect("table", table=new["table"])
    await catch_up(peers)
    assert (new["settings"], new["host"]) == (old["settings"], peers[0].player)
    assert new["commitment"] != old["commitment"]
    assert [seat.get("bot") for seat in peers[0].table["seats"]] == ["normal", None, None]


@pytest.mark.config(faults_expected=True)
async def test_a_broken_table_tells_its_players_and_the_others_play_on(world, monkeypatch):
    unlucky, bystander = await begin(await world.players(2))
    lucky, _ = await begin(await world.players(2))
    with monkeypatch.context() as patch:
        patch.setattr(Game, "apply", lambda *_: 1 / 0)
        assert await unlucky.refusal("act", id=1, action=ROLL) == "table_broken"
    await bystander.expect("error", code="table_broken")
    await bystander.expect("left", reason="broken")
    assert world.events("table.broken", table=unlucky.table["table"], exc_info=True)
    await lucky.act("roll")
    await bystander.ask("create", "table")
    assert world.resignations() == []
