import pytest
import trio

from moguls.engine import Build, Resign, Roll
from moguls.protocol import Refusal, Settings
from moguls.protocol.checksum import checksum
from moguls.protocol.server_messages import Error
from tests.protocol.samples import SEATS, SNAPSHOT, STATE, TABLE, UPDATE

ADA = {"player": "ada", "name": "Ada", "present": True}
LOBBY = TABLE | {"status": "lobby", "seats": [ADA]}
SEEDED = LOBBY | {"seats": [ADA | {"entropy": "e"}], "host": "ada"}


def lobby_with(*levels, **fields):
    """With a bot of each level, which is its id too."""
    bots = [{"player": bot, "name": bot, "present": True, "bot": bot} for bot in levels]
    return SEEDED | {"seats": SEEDED["seats"] + bots} | fields


async def roll(client):
    await client.act(Roll())


def test_entropy_follows_the_commitment_and_comes_before_the_start(puppet):
    async def server():
        call = await puppet.answer()
        await call.greet()
        assert (await call.hear("create"))["anywhere"] is True
        await call.confirm(LOBBY)
        assert len((await call.hear("entropy"))["entropy"]) == 32
        await call.confirm(SEEDED)
        await call.hear("start")
        await call.confirm(TABLE, SNAPSHOT)

    async def player(client):
        assert await client.create() == "t1"
        await client.start()
        assert client.game.moves == {"roll": True}

    puppet.run(server, player)


def test_a_refusal_is_raised_with_its_code(puppet):
    async def server():
        call = await puppet.answer()
        await call.greet_seated()
        await call.refuse("not_your_turn", id=(await call.hear("act"))["id"])

    with pytest.raises(Refusal) as caught:
        puppet.run(server, roll)
    assert caught.value.code == "not_your_turn"


def test_an_invalid_request_is_refused_without_being_sent(puppet):
    async def server():
        call = await puppet.answer()
        await call.greet_seated()
        assert await call.close_code() == 1000

    async def player(client):
        for request, field in [
            (lambda: client.act(Build(-1)), "square"),
            (lambda: client.say("a\nb"), "text"),
            (lambda: client.create(Settings(max_players=13)), "max_players"),
        ]:
            with pytest.raises(Refusal, match=field):
                await request()

    puppet.run(server, player)


def test_a_rate_limited_move_is_sent_again_after_a_wait(puppet):
    async def server():
        call = await puppet.answer()
        await call.greet_seated()
        first = await call.hear("act")
        for _ in range(3):
            refused_at = trio.current_time()
            await call.refuse("rate_limited", id=1)
            assert await call.hear("act") == first
            assert trio.current_time() > refused_at
        await call.say(UPDATE)

    puppet.run(server, roll)


def test_an_unanswered_move_is_sent_again_with_its_id(puppet):
    async def server():
        call = await puppet.answer()
        await call.greet_seated(last_id=41)
        first = await call.hear("act")
        await call.socket.aclose(1012)
        call = await puppet.answer()
        assert (await call.greet_seated(last_id=41))["token"] == "secret"
        assert await call.hear("act") == first == {"type": "act", "id": 42, "action": {"type": "roll"}}
        await call.say(UPDATE | {"id": 42})

    puppet.run(server, roll)


def test_a_move_that_the_snapshot_shows_as_applied_is_not_sent_again(puppet):
    async def server():
        call = await puppet.answer()
        await call.greet_seated()
        await call.hear("act")
        await call.socket.aclose(1012)
        call = await puppet.answer()
        await call.greet_seated(seq=1, last_id=1)
        assert await call.close_code() == 1000

    puppet.run(server, roll)


def test_duplicate_counts_as_success_and_brings_a_sync(puppet):
    async def server():
        call = await puppet.answer()
        await call.greet_seated()
        await call.hear("act")
        await call.refuse("duplicate", id=1)
        await call.hear("sync")
        await call.say(SNAPSHOT | {"seq": 1, "last_id": 1})

    async def player(client):
        await client.act(Roll())
        assert (await anext(client.turns())).seq == 1

    puppet.run(server, player)


def test_a_move_is_dropped_if_the_game_went_on_meanwhile_but_a_resignation_is_not(puppet):
    async def server():
        for seq in (0, 5):
            call = await puppet.answer()
            await call.greet_seated(seq=seq)
            await call.hear("act")
            await call.socket.aclose(1012)
        call = await puppet.answer()
        await call.greet_seated(seq=9)
        assert await call.hear("act") == {"type": "act", "id": 2, "action": {"type": "resign"}}
        await call.say(UPDATE | {"seq": 10, "id": 2})

    async def player(client):
        with pytest.raises(Refusal, match="stale"):
            await client.act(Roll())
        await client.act(Resign())

    puppet.run(server, player)


@pytest.mark.parametrize("arrived", [True, False])
@pytest.mark.parametrize("kind", ["create", "join"])
def test_an_unanswered_create_or_join_is_repeated_only_if_it_did_not_arrive(puppet, kind, arrived):
    async def server():
        call = await puppet.answer()
        await call.greet()
        await call.hear(kind)
        await call.socket.aclose(1012)
        call = await puppet.answer()
        if arrived:
            await call.greet_at(SEEDED)
        else:
            await call.greet()
            await call.hear(kind)
            await call.confirm(SEEDED)
        assert await call.close_code() == 1000

    async def player(client):
        await (client.create() if kind == "create" else client.join("t1"))
        assert client.table.table == "t1"

    puppet.run(server, player)


def test_the_answer_to_a_cancelled_call_is_not_taken_for_that_of_the_next(puppet):
    async def server():
        call = await puppet.answer()
        await call.greet()
        await call.hear("join")
        await trio.sleep(2)
        await call.refuse("no_such_table")
        await call.hear("create")
        await call.confirm(SEEDED)

    async def player(client):
        with trio.move_on_after(1):
            await client.join("nowhere")
        assert await client.create() == "t1"

    puppet.run(server, player)


def test_only_the_answer_with_its_ref_settles_a_request_and_listeners_see_no_ref(puppet):
    heard = []

    async def server():
        call = await puppet.answer()
        await call.greet_at(SEEDED)
        await call.hear("add_bot")
        await call.say(lobby_with("normal"), {"type": "ok", "ref": "another"})
        await call.refuse("rate_limited", ref="another")
        await call.refuse("table_full")

    with pytest.raises(Refusal, match="table_full"):
        puppet.run(server, lambda client: client.add_bot(), on_message=heard.append)
    assert [type(message).__name__ for message in heard[:3]] == ["Welcome", "TableInfo", "TableInfo"]
    assert heard[3:] == [Error("rate_limited", "No."), Error("table_full", "No.")]


@pytest.mark.parametrize(
    ("ask", "host", "found", "resent"),
    [
        (lambda client: client.add_bot("hard"), "ada", lobby_with("easy", "hard"), None),
        (lambda client: client.add_bot("hard"), "ada", lobby_with("easy", "normal"), "add_bot"),
        (lambda client: client.add_bot("easy"), "ada", lobby_with("easy"), "add_bot"),
        (lambda client: client.remove("easy"), "ada", lobby_with(), None),
        (lambda client: client.remove("easy"), "ada", lobby_with("easy"), "remove"),
        (lambda client: client.remove("easy"), "bo", lobby_with(), "remove"),
        (lambda client: client.remove("nobody"), "ada", lobby_with("easy"), "remove"),
        (
            lambda client: client.configure(Settings(jackpot=True)),
            "ada",
            lobby_with(settings={"jackpot": True, "grace_seconds": 60}),
            None,
        ),
        (lambda client: client.configure(Settings(jackpot=True)), "ada", lobby_with(), "configure"),
        (lambda client: client.start(), "ada", lobby_with(status="running"), None),
        (lambda client: client.start(), "ada", lobby_with(), "start"),
        (lambda client: client.start(), "bo", lobby_with(status="running"), "start"),
        (lambda client: client.say("Hello"), "ada", lobby_with(), None),
    ],
)
def test_after_a_drop_a_request_is_sent_again_unless_it_took_effect(puppet, ask, host, found, resent):
    async def server():
        call = await puppet.answer()
        await call.greet_at(lobby_with("easy", host=host))
        await call.socket.get_message()
        await call.socket.aclose(1012)
        call = await puppet.answer()
        await call.greet_at(found)
        if resent:
            await call.hear(resent)
            await call.confirm()
        assert await call.close_code() == 1000

    puppet.run(server, ask)


def test_a_line_that_was_refused_for_now_is_sent_again_after_a_drop(puppet):
    async def server():
        call = await puppet.answer()
        await call.greet_seated()
        await call.hear("chat")
        await call.refuse("rate_limited")
        await trio.sleep(0.01)
        await call.socket.aclose(1012)
        call = await puppet.answer()
        await call.greet_seated()
        assert (await call.hear("chat"))["text"] == "Hello"
        await call.confirm()

    puppet.run(server, lambda client: client.say("Hello"))


def test_an_answered_request_is_not_repeated_when_the_entropy_after_it_is_lost(puppet):
    async def server():
        call = await puppet.answer()
        await call.greet()
        await call.hear("create")
        await call.confirm(LOBBY)
        await call.hear("entropy")
        await call.socket.aclose(1012)
        call = await puppet.answer()
        await call.greet_at(SEEDED)
        assert await call.close_code() == 1000

    puppet.run(server, lambda client: client.create())


def test_a_spectator_whose_join_is_refused_after_a_drop_is_still_at_their_table(puppet):
    watched = LOBBY | {"seats": []}

    async def server():
        for then in ("drop", "refuse"):
            call = await puppet.answer()
            await call.greet()
            await call.hear("watch")
            await call.confirm(watched)
            await call.hear("join")
            await (call.socket.aclose(1012) if then == "drop" else call.refuse("table_full"))

    async def player(client):
        await client.watch("t1")
        with pytest.raises(Refusal, match="table_full"):
            await client.join("t2")
        assert client.table.table == "t1"

    puppet.run(server, player)


def test_a_leave_whose_answer_is_lost_is_done_and_so_is_going_where_you_are(puppet):
    async def server():
        call = await puppet.answer()
        await call.greet_at(SEEDED)
        await call.hear("leave")
        await call.socket.aclose(1012)
        call = await puppet.answer()
        await call.greet()
        assert await call.close_code() == 1000

    async def player(client):
        await client.join("T1")
        await client.leave()
        assert client.table is None
        await client.leave()

    puppet.run(server, player)


def test_a_leave_is_done_if_the_table_closes_just_ahead_of_it(puppet):
    async def server():
        call = await puppet.answer()
        await call.greet_seated()
        await call.hear("leave")
        await call.say({"type": "left", "reason": "closed"})
        await call.refuse("not_at_a_table")
        assert await call.close_code() == 1000

    puppet.run(server, lambda client: client.leave())


def test_a_move_fails_when_its_table_closes(puppet):
    async def server():
        call = await puppet.answer()
        await call.greet_seated()
        await call.hear("act")
        await call.say({"type": "left", "reason": "closed"})

    with pytest.raises(Refusal, match="not_at_a_table"):
        puppet.run(server, roll)


def test_a_gap_brings_one_sync_and_no_patch_is_applied_across_it(puppet):
    heard = []

    async def server():
        call = await puppet.answer()
        await call.greet_seated(legal={})
        await call.say(UPDATE | {"seq": 2}, UPDATE | {"seq": 3})
        await call.hear("sync")
        await call.say(SNAPSHOT | {"seq": 3, "seats": SEATS})
        assert await call.close_code() == 1000

    async def player(client):
        game = await anext(client.turns())
        assert (game.seq, game.state) == (3, STATE)

    puppet.run(server, player, on_message=lambda message: heard.append(type(message).__name__))
    assert heard == ["Welcome", "TableInfo", "Snapshot", "Snapshot"]


@pytest.mark.parametrize("wrong", [{"checksum": 1}, {"seq": 1}])
def test_a_pong_that_disagrees_brings_a_sync(puppet, wrong):
    async def server():
        call = await puppet.answer()
        await call.greet_seated(legal={})
        for change in ({}, wrong):
            await call.hear("ping")
            await call.say({"type": "pong", "seq": 0, "checksum": checksum(STATE)} | change)
        await call.hear("sync")
        await call.say(SNAPSHOT | {"seq": 1})

    async def player(client):
        assert (await anext(client.turns())).seq == 1

    puppet.run(server, player)


@pytest.mark.parametrize("named_in", ["watchers", "expected"])
def test_someone_without_a_seat_who_was_removed_before_the_drop_is_not_removed_again(puppet, named_in):
    async def server():
        call = await puppet.answer()
        await call.greet_at(SEEDED | {named_in: [{"player": "bo", "name": "Bo"}]})
        await call.hear("remove")
        await call.socket.aclose(1012)
        call = await puppet.answer()
        await call.greet_at(SEEDED)
        assert await call.close_code() == 1000

    puppet.run(server, lambda client: client.remove("bo"))


def test_a_rematch_on_another_node_is_joined_by_its_id(puppet):
    async def server():
        call = await puppet.answer()
        await call.greet_at(TABLE | {"status": "finished", "rematch": "t2"})
        await call.hear("rematch")
        await call.refuse("rematch_elsewhere")
        assert (await call.hear("join"))["table"] == "t2"
        await call.confirm(SEEDED | {"table": "t2"})

    async def player(client):
        assert await client.rematch() == "t2"

    puppet.run(server, player)


def test_a_quick_match_carries_the_grace_for_playing_alone(puppet):
    async def server():
        call = await puppet.answer()
        await call.greet()
        assert (await call.hear("quick_match"))["grace_alone_seconds"] == 600
        await call.confirm(SEEDED)

    puppet.run(server, lambda client: client.quick_match(grace_alone_seconds=600))
