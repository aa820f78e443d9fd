"""What the level `debug` shows of each message."""

import json
import logging

import pytest
import structlog
from msgspec import inspect
from structlog.testing import capture_logs

from moguls.protocol import connect
from moguls.protocol.client_messages import ClientMessage
from moguls.protocol.server_messages import ServerMessage
from moguls.server import open_server
from moguls.server.log import debug_is_on
from moguls.server.observe.messages import HIDDEN, MAX_BODY_BYTES, RECEIVERS_NAMED, SECRET_FIELDS
from moguls.server.observe.writing.throttle import PLAYER_AT_ONCE, Throttle
from tests.support.games import begin
from tests.support.world import open_world


@pytest.fixture
async def world(autojump_clock):
    async with open_world(dev=True) as world:
        yield world


@pytest.fixture
def unconfigured():
    """Puts structlog and the logger `moguls` back as they were."""
    config, level = structlog.get_config(), logging.getLogger("moguls").level
    structlog.reset_defaults()
    yield
    structlog.configure(**config)
    logging.getLogger("moguls").setLevel(level)


async def test_a_move_is_one_line_and_its_update_another_however_many_get_it(world):
    mover, _ = await begin(await world.players(2))
    table = mover.table["table"]
    for spectator in await world.players(RECEIVERS_NAMED):
        await spectator.ask("watch", "snapshot", table=table)
    await mover.act("roll")
    [move], [update] = (
        world.events("message.received", type="act"),
        world.events("message.sent", type="update"),
    )
    assert (move["player"], move["table"], move["body"]["action"]) == (mover.player, table, {"type": "roll"})
    assert (update["table"], update["receivers"], update["body"]["seq"]) == (table, RECEIVERS_NAMED + 2, 1)
    assert len(update["conns"]) == RECEIVERS_NAMED
    assert (move["conn"], mover.player) in zip(update["conns"], update["players"], strict=True)


async def test_a_large_part_is_replaced_by_its_size(world):
    await begin(await world.players(12))
    body = world.events("message.sent", type="snapshot")[0]["body"]
    assert (body["seq"], body["board"][-7:]) == (0, " bytes)")
    assert max(len(json.dumps(line, separators=(",", ":"))) for line in world.logs) < MAX_BODY_BYTES + 1000


async def test_no_line_has_a_token_or_chat_or_the_secret_of_the_dice(world):
    ann, bob = await begin(await world.players(2))
    await ann.ask("chat", "chat", text="a private remark")
    await world.come_back(bob)
    await ann.act("resign")
    await ann.catch_up()
    assert world.events("message.sent", type="table")[-1]["body"]["secret"] == HIDDEN
    assert world.events("message.sent", type="chat")[0]["body"]["lines"][0]["text"] == HIDDEN
    assert [each for each in (ann.token, bob.token, "remark") if each in str(world.logs)] == []


async def test_the_reason_for_declining_an_offer_is_hidden_like_chat(world):
    ann, bob = await begin(await world.players(2))
    await ann.act("offer", to=bob.seat, give={"cash": 1})
    await bob.catch_up()
    update = await bob.act("decline", offer=bob.state["offer"]["id"], reason="a private remark")
    assert "remark" in str(update)
    assert "remark" not in str(world.logs)


async def test_a_token_in_the_wrong_place_is_not_shown_either(world):
    ann = await world.player()
    token = ann.token
    await ann.refusal(token)
    await ann.refusal("hello", token=token, name=7)
    await ann.refusal("create", settings={token: 1})
    await ann.refusal("create", scenario=token)
    await ann.refusal("create", scenario={"dice": [token], token: 1})
    await ann.refusal("join", table=token, ref=token)
    await ann.refusal("remove", player=token)
    assert len(world.events("message.received", type="malformed", player=ann.player)) == 3
    assert len(world.events("message.sent", type="error")) == 7
    assert token not in str(world.logs)


def test_each_text_in_a_message_has_been_judged_safe_to_show_or_is_hidden():
    def texts(kind, name=None):
        if isinstance(kind, inspect.StructType):
            return {text for each in kind.fields for text in texts(each.type, each.encode_name)}
        parts = [*getattr(kind, "types", ()), getattr(kind, "item_type", None), getattr(kind, "type", None)]
        found = {text for part in parts if part for text in texts(part, name)}
        return {name} if isinstance(kind, inspect.StrType) else found

    shown = {"ref", "table", "player", "before", "name", "host", "colour", "commitment", "rematch", "url"}
    shown |= {"code", "finished_at", "next", "card", "move", "reason"}
    found = texts(inspect.type_info(ClientMessage)) | texts(inspect.type_info(ServerMessage))
    assert found - shown == SECRET_FIELDS


def test_messages_are_never_throttled_and_cost_a_player_none_of_their_other_lines():
    throttle, who = Throttle(), {"conn": 1, "player": "p"}
    for event in ("message.received", "message.sent"):
        assert all(throttle.allows(event, who, 0) for _ in range(2 * PLAYER_AT_ONCE))
    assert throttle.allows("player.dropped", who, 0)


@pytest.mark.parametrize("level", [logging.DEBUG, logging.INFO])
@pytest.mark.parametrize("set_up", ["logging", "structlog", "structlog over logging"])
def test_the_level_of_an_embedding_program_decides(set_up, level, unconfigured):
    if set_up == "structlog":
        structlog.configure(wrapper_class=structlog.make_filtering_bound_logger(level))
    else:
        logging.getLogger("moguls").setLevel(level)
    if set_up == "structlog over logging":
        factory = structlog.stdlib.LoggerFactory()
        structlog.configure(wrapper_class=structlog.stdlib.BoundLogger, logger_factory=factory)
    assert debug_is_on() == (level == logging.DEBUG)


async def test_two_embedded_nodes_each_name_themselves_in_every_line(tmp_path):
    advertised = "wss://example.com/ws"
    with capture_logs() as logs:
        async with open_server(store=tmp_path / "games.db") as one, open_server(advertise=advertised) as two:
            for server, name in ((one, "Ann"), (two, "Bob"), (one, "Cy")):
                async with connect(server.ws_url, name=name) as client:
                    await client.create()
    assert {line["node"] for line in logs} == {one.ws_url, advertised}
    hellos = [line for line in logs if line.get("type") == "hello"]
    assert [line["node"] for line in hellos] == [one.ws_url, advertised, one.ws_url]
    assert [line["node"] for line in logs if line["event"] == "table.created"] == [
        each["node"] for each in hellos
    ]
