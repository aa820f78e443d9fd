"""docs/protocol.md against the classes, the engine and a real server."""

import json
import re
import typing
import zlib
from pathlib import Path

import cbor2
import msgspec
import pytest
from msgspec import inspect

from moguls.engine import Action, Game, Reason, Refused, Rules, Seed, commitment, default_board, documents
from moguls.engine.board import Card, District, Square
from moguls.engine.patch import merge
from moguls.protocol import server_messages
from moguls.protocol.checksum import checksum
from moguls.protocol.codec import CBOR, CLIENT_MESSAGES, EVENTS, SERVER_MESSAGES, BadMessage
from moguls.protocol.errors import CloseCode, ErrorCode
from moguls.protocol.values import Settings
from tests.protocol.stranger import ORDER, Stranger

PAGE = (Path(__file__).parents[2] / "docs" / "protocol.md").read_text(encoding="utf-8")
EXCHANGE_SECRET = bytes.fromhex("6e340b9cffb37a989ca544e6bb780a2c78901d3fb33738768511a30617afa01d")

SHAPES = {
    "Client messages": CLIENT_MESSAGES,
    "Server messages": SERVER_MESSAGES,
    "Actions": {kind.__struct_config__.tag: kind for kind in typing.get_args(Action)},
    "Events": EVENTS,
    "Parts of messages": {
        "seat": server_messages.SeatInfo,
        "person": server_messages.Person,
        "deadline": server_messages.Deadline,
        "past cause": server_messages.PastCause,
        "listing": server_messages.Listing,
        "line": server_messages.ChatLine,
        "game": server_messages.GameResult,
        "finisher": server_messages.PlayerResult,
        "rent": server_messages.Rent,
        "blocked": server_messages.Blocked,
    },
    "State": {
        "state": documents.State,
        "player": documents.PlayerState,
        "square": documents.SquareState,
        "debt": documents.DebtState,
        "offer": documents.OfferState,
        "side": documents.SideState,
        "result": documents.Result,
        "standing": documents.Standing,
    },
    "Board": {
        "board": typing.TypedDict("board", dict.fromkeys(default_board().document, object)),
        "district": District,
        "square": Square,
        "card": Card,
    },
}


def rows(heading):
    section = re.search(rf"^#+ {heading}\n(.*?)(?=^#|\Z)", PAGE, re.M | re.S)[1]
    table = [line.split("|")[1:-1] for line in section.splitlines() if line.startswith("|")][2:]
    assert table
    return [[cell.strip().replace("`", "") for cell in row] for row in table]


def exchange():
    block = re.search(r"```exchange\n(.*?)```", PAGE, re.S)[1]
    return [
        (side, json.loads(text))
        for side, text in re.findall(r"^([<>]) (.*?)(?=^[<>]|\Z)", block, re.M | re.S)
    ]


def fixed_words(shape):
    if isinstance(shape, inspect.UnionType):
        return {word for option in shape.types for word in fixed_words(option)}
    if isinstance(shape, inspect.ListType):
        return fixed_words(shape.item_type)
    return set(shape.values) if isinstance(shape, inspect.LiteralType) else set()


@pytest.mark.parametrize("heading", SHAPES)
def test_each_shape_is_listed_with_its_fields_and_their_fixed_words(heading):
    listed = {name: rest for name, *rest in rows(heading)}
    assert listed.keys() == SHAPES[heading].keys()
    for name, shape in SHAPES[heading].items():
        fields = inspect.type_info(shape).fields
        everywhere = {"ref?"} if heading == "Client messages" else set()
        assert set(listed[name][0].split()) | everywhere == {
            each.encode_name + "?" * (not each.required) for each in fields
        }
        for word in {word for each in fields for word in fixed_words(each.type)}:
            assert f"`{word}`" in PAGE


def test_the_settings_are_listed_with_their_defaults():
    listed = {
        name: msgspec.UNSET if text == "absent" else json.loads(text) for name, text, _ in rows("Settings")
    }
    assert listed == msgspec.structs.asdict(Settings())


@pytest.mark.parametrize(
    ("heading", "codes"),
    [("From the server", ErrorCode), ("From the rules", Reason), ("Close codes", CloseCode)],
)
def test_every_code_is_listed(heading, codes):
    assert sorted(row[0] for row in rows(heading)) == sorted(str(code.value) for code in codes)


def test_the_patch_vectors_hold():
    for state, patch, result in (map(json.loads, row) for row in rows("Patches")):
        merge(state, patch)
        assert state == result


def test_the_checksum_vectors_hold():
    for text, number in rows("Checksum"):
        unsorted = json.loads(text, object_pairs_hook=lambda pairs: dict(reversed(pairs)))
        assert checksum(unsorted) == zlib.crc32(text.encode()) == int(number)


def test_the_cbor_vectors_hold():
    for sender, text, digits in rows("Accepted vectors"):
        data = bytes.fromhex(digits)
        assert cbor2.loads(data) == json.loads(text)
        assert CBOR.encode(getattr(CBOR, f"decode_from_{sender}")(data)) == data
    for _, digits in rows("Refused vectors"):
        assert cbor2.loads(bytes.fromhex(digits))["type"] in ("ping", b"ping")  # Its one fault aside.
        with pytest.raises(BadMessage):
            CBOR.decode_from_client(bytes.fromhex(digits))


def test_the_advised_order_of_moves_is_the_one_that_is_tested():
    assert re.findall(r"`(\w+)`", re.search(r"first of these that is legal:(.*?)\.", PAGE, re.S)[1]) == ORDER


def test_a_real_server_answers_the_exchanges_lobby_with_the_same_fields(server):
    lobby = exchange()[: [message["type"] for _, message in exchange()].index("act")]
    client = Stranger(server.ws_url, "json")
    with client.dial() as socket:
        for side, message in lobby:
            if side == ">":
                socket.send(json.dumps(message))
                continue
            real = client.receive()
            assert real.keys() - {"deadline"} == message.keys() - {"deadline"}  # A bot may be first.
            for same in ("type", "status", "settings", "state", "legal", "checksum", "last_id"):
                assert real.get(same) == message.get(same)


def test_the_engine_plays_the_exchanges_moves_as_shown():
    game = Game.start(default_board(), Rules(), 2, Seed(EXCHANGE_SECRET, ("9f2c41d07be3a658",)))
    assert commitment(EXCHANGE_SECRET) in PAGE
    acts = [
        (message, exchange()[at + 1][1]) for at, (_, message) in enumerate(exchange()) if "action" in message
    ]
    assert len(acts) == 3
    for act, answer in acts:
        try:
            events = game.apply(0, msgspec.convert(act["action"], Action))
            real = {"events": events, "patch": game.take_changes()[0], "legal": game.legal()}
        except Refused as refusal:
            real = {"code": refusal.code, "message": refusal.message}
        assert json.loads(msgspec.json.encode(real)).items() <= answer.items()
    assert exchange()[-1][1] == {"type": "pong", "seq": 2, "checksum": checksum(game.state())}
