"""Every way to be resigned, explained from the default level's lines alone."""

import json

import pytest
import trio

from moguls.server.config import SignIn
from moguls.server.store.memory import MemoryStore
from tests.server.admin.calls import TOKEN, call
from tests.server.observe.reading import as_written, moguls
from tests.support.games import begin, gather, play_until
from tests.support.peer import Rejected
from tests.support.tokens import KEY, signed
from tests.support.world import open_world

HOME = "198.51.100.7"


async def ann_at_a_table(world, **settings):
    ann = await world.player("Ann", address=HOME)
    await begin([ann, *await world.players(2)], **{"turn_seconds": 0, **settings})
    return ann


def why(peer, *logs):
    """The explanation, which has to be the same by id, by name and by table."""
    found = set()
    for choice in (["--player", peer.player], ["--player", "ANN"], ["--table", peer.table["table"]]):
        lines = map(
            json.loads, moguls("logs", "--json", *choice, piped=as_written(*logs)).stdout.splitlines()
        )
        [explanation] = [line["why"] for line in lines if "why" in line and line["player"] == peer.player]
        found.add(explanation)
    [explanation] = found
    return explanation


@pytest.mark.parametrize(
    ("deed", "expected"),
    [
        (lambda ann: ann.act("resign"), "sent the move `resign`"),
        (lambda ann: ann.send("leave"), "sent `leave`"),
        (lambda ann: ann.close(1000), "closed by the client on purpose (code 1000), which resigns at once"),
        (lambda ann: ann.close(1001), "a reload or a closed tab (code 1001), and they were not back within"),
        (lambda ann: ann.reset(), "(link_lost, code 1006), and they were not back within the grace of 60 s"),
        (lambda ann: ann.send("chat", text="x" * 5000), "a message that was too big"),
    ],
)
async def test_what_a_player_or_their_link_did_is_named(world, deed, expected):
    ann = await ann_at_a_table(world)
    await deed(ann)
    await trio.sleep(61)
    assert expected in why(ann, world.logs)


@pytest.mark.config(ping_interval_s=15)
async def test_a_silent_link_is_named(world):
    ann = await world.player("Ann")
    await begin([ann], bots=1, turn_seconds=0)
    await trio.sleep(101)
    assert "stopped answering pings" in why(ann, world.logs)


async def test_it_is_the_last_loss_that_counts_and_a_strangers_refusal_is_left_out(world):
    ann = await ann_at_a_table(world)
    await ann.close(1001)
    await (await world.come_back(ann, address=HOME)).reset()
    await (await world.connect()).refusal("hello", token="unknown")
    await trio.sleep(61)
    explanation = why(ann, world.logs)
    assert "link_lost" in explanation
    assert explanation.endswith("This log shows no try to return.")


async def test_a_refused_hello_is_named(world):
    ann = await ann_at_a_table(world)
    await ann.reset()
    await (await world.connect(address=HOME)).refusal("hello", token="mangled")
    await trio.sleep(61)
    assert why(ann, world.logs).endswith("a hello from their address was refused (bad_token).")


@pytest.mark.config(max_connections=3)
async def test_a_refused_connection_is_named(world):
    ann = await ann_at_a_table(world)
    await ann.reset()
    await trio.sleep(5)
    await world.player("Usurper")
    with pytest.raises(Rejected):
        await world.connect(address=HOME)
    await trio.sleep(61)
    assert why(ann, world.logs).endswith("a connection from their address was refused (server_full).")


@pytest.mark.config(sign_in=SignIn(KEY, "HS256"))
async def test_an_expired_jwt_is_named_but_a_forged_one_names_nobody(world):
    ann = await world.connect()
    await ann.ask("hello", "welcome", token=signed("u1", name="Ann"))
    await begin([ann], bots=1, turn_seconds=0)
    await ann.reset()
    again = await world.connect()
    await again.refusal("hello", token=signed("u1", name="Ann", lasts_s=-600))
    await again.refusal("hello", token=signed("u2", name="Ann", lasts_s=-600, key="x" * 32))
    await trio.sleep(61)
    assert why(ann, world.logs).endswith("their JWT had expired.")
    assert [line["player"] for line in world.events("hello.expired")] == ["u1"]


async def test_a_replaced_connection_is_told_as_no_loss(world):
    ann = await ann_at_a_table(world)
    await world.come_back(ann)
    await trio.sleep(61)
    story = moguls("logs", "--player", "Ann", piped=as_written(world.logs)).stdout
    assert story.index("player.replaced") < story.index("player.returned")
    assert "replaced by another with the same token" in story
    assert "player.resigned" not in story


async def test_idling_is_explained_with_its_timeouts(world):
    ann = await world.player("Ann")
    await begin([ann], bots=1, turn_seconds=30)
    await trio.sleep(300)
    assert "turn clock ran out in three turns with no move between (at 12:00:" in why(ann, world.logs)


@pytest.mark.config(admin_token=TOKEN)
async def test_a_removal_names_the_operator(world):
    ann = await ann_at_a_table(world)
    await call(world, f"tables/{ann.table['table']}/remove", {"player": ann.player}, address="203.0.113.9")
    assert why(ann, world.logs) == "An operator at 203.0.113.9 removed them."


async def test_not_returning_after_a_restart_is_explained(autojump_clock):
    store = MemoryStore()
    async with open_world(store) as before:
        ann = await before.player("Ann")
        await begin([ann], bots=1, turn_seconds=0)
        crashed = list(before.logs)
    async with open_world(store, seed=2) as after:
        await trio.sleep(61)
    assert "restored after a restart or a takeover, and they were not back" in why(ann, crashed, after.logs)


async def test_a_timeline_has_no_line_for_a_move_and_none_of_another_table(world):
    peers = await begin([await world.player(name) for name in ("Ann", "Bob")])
    await gather([await world.player("Cy")])
    await play_until(peers, lambda state: state["round"] == 4)
    await peers[0].act("resign")

    def events(*choice):
        story = moguls("logs", *choice, piped=as_written(world.logs)).stdout
        return [row.split()[2] for row in story.splitlines() if not row.startswith("    Why: ")]

    assert events("--table", peers[0].table["table"].upper()) == [
        "table.created",
        *["player.joined"] * 2,
        "table.started",
        "player.resigned",
        "table.finished",
    ]
    assert events("--player", peers[1].player) == [
        "player.connected",
        "player.joined",
        "table.started",
        "table.finished",
    ]


@pytest.mark.config(max_tables=1)
async def test_a_table_that_made_room_for_a_new_one_is_named(world):
    ann = await world.player("Ann")
    await begin([ann], bots=1, grace_seconds=3600)
    await ann.reset()
    await trio.sleep(100)
    await gather([await world.player("Bob")])
    await trio.sleep(1)
    assert "needed the room, and theirs had been unattended for longest (100 s)" in why(ann, world.logs)


@pytest.mark.config(admin_token=TOKEN)
@pytest.mark.parametrize(("method", "end", "act"), [("POST", "/ban", "banned"), ("DELETE", "", "erased")])
async def test_a_ban_or_an_erasure_names_the_operator(world, method, end, act):
    ann = await ann_at_a_table(world)
    await call(world, f"players/{ann.player}{end}", method=method, address="203.0.113.9")
    assert why(ann, world.logs) == f"An operator at 203.0.113.9 {act} them."
