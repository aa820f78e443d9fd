import json
from pathlib import Path

import pytest
from click.testing import CliRunner
from jsonschema import Draft202012Validator

from moguls.server.cli import main
from tests.protocol import samples
from tests.protocol.stranger import Stranger

PUBLISHED = Path(__file__).parents[2] / "docs" / "schema"


def validator(sender):
    return Draft202012Validator(json.loads((PUBLISHED / f"{sender}.json").read_text()))


@pytest.mark.parametrize("sender", ["client", "server"])
def test_the_published_schema_is_current(sender):
    printed = CliRunner().invoke(main, ["schema", sender]).output
    advice = f"run: moguls schema {sender} > docs/schema/{sender}.json"
    assert printed == (PUBLISHED / f"{sender}.json").read_text(), advice
    Draft202012Validator.check_schema(json.loads(printed))


def test_every_kind_of_message_and_a_real_games_traffic_are_valid(server):
    client = Stranger(server.ws_url, "cbor")
    client.play_a_game(bots=2, rounds=15)
    assert len(client.received) > 100
    for sender, messages in [
        ("client", samples.FROM_CLIENT + client.sent),
        ("server", samples.FROM_SERVER + client.received),
    ]:
        check = validator(sender).validate
        for message in messages:
            check(message)


@pytest.mark.parametrize(
    ("sender", "message"),
    [
        ("client", {"type": "cheat"}),
        ("client", {"name": "Ada"}),
        ("client", {"type": "act", "id": -1, "action": {"type": "roll"}}),
        ("client", {"type": "act", "id": 1, "action": {"type": "build"}}),
        ("client", {"type": "create", "settings": {"turn_secs": 1}}),
        ("server", samples.UPDATE | {"cause": None}),
        ("server", samples.UPDATE | {"events": [{"type": "rolled", "seat": 0}]}),
        ("server", samples.SNAPSHOT | {"state": {}}),
    ],
)
def test_the_schema_refuses_what_is_wrong(sender, message):
    assert not validator(sender).is_valid(message)
