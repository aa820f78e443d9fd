"""The docs say what the code does."""

import importlib
import re

from moguls.server.cli.serve import command
from moguls.server.observe.writing.throttle import NOISY
from tests.server.observe.catalogue import ROOT, documented, in_the_source
from tests.server.observe.scraping import families

LOGS = (ROOT / "docs/logs.md").read_text()
OPERATIONS = (ROOT / "docs/operations.md").read_text()

# The start of a row in the table of fixed limits, and the constants whose values it has to give.
LIMITS = {
    "A client's message": "protocol.values:MAX_MESSAGE_BYTES",
    "A `hello`, where": "protocol.values:MAX_HELLO_BYTES,MAX_TOKEN_CHARS",
    "An HTTP request": "server.net.http:MAX_REQUEST_BYTES,MAX_BEARER_BYTES,REQUEST_TIMEOUT_S",
    "The parts of an HTTP request": "server.net.http:MAX_HEADER_LINES,MAX_CHUNKS,MAX_URL_ITEMS",
    "An idle HTTP connection": "server.net.keep_alive:IDLE_TIMEOUT_S",
    "Time to say `hello`": "server.gateway.session:HELLO_TIMEOUT_S",
    "Pings and fragments": "server.net.websocket:ODD_FRAMES_PER_S,ODD_FRAMES_AT_ONCE",
    "Messages waiting for a slow reader": "server.net.transport:OUTBOX_MESSAGES,OUTBOX_BYTES",
    "Changes announced": "server.table.timing:CHANGES_AT_ONCE,CHANGES_PER_S",
    "Time to read": "server.net.asgi:SEND_TIMEOUT_S",
    "A table's inbox": "server.actors.handle:INBOX_COMMANDS",
    "Players at a table": "protocol.values:MAX_PLAYERS",
    "A name": "protocol.values:MAX_NAME_CHARS",
    "Chat": "server.table.chat:LINES_PER_S,LINES_AT_ONCE",
    "An unused lobby": "server.table.timing:LOBBY_LIFE_S",
    "A finished table": "server.table.timing:FINISHED_LIFE_S,DESERTED_LIFE_S",
    "A game of bots": "server.table.timing:BOTS_ALONE_S",
    "Turns timed out": "server.table.turn_clock:IDLE_AFTER_TURNS,HURRIED_S",
    "The shortest time": "server.table.timing:RESTART_GRACE_S,LEAST_RESTART_GRACE_S,REPLACED_GRACE_S",
    "A table's stored chat": "server.table.chat:RECENT_LINES,RECENT_CHARS",
    "Offers in one turn": "server.table.offer_limit:OFFERS_PER_TURN",
    "An unused guest": "server.store.sweeper:GUEST_LIFE_DAYS",
    "Time to stop": "server.node:STOP_TIMEOUT_S",
    "Sockets": "server.http.acceptor:SPARE_SOCKETS",
    "Wrong admin or metrics tokens": "server.http.bearer:GUESSES_AT_ONCE,GUESS_EVERY_S",
    "Log lines waiting": "server.observe.writing.sink:QUEUE_LINES",
}


def row(start):
    [found] = [line for line in OPERATIONS.splitlines() if line.startswith(f"| {start}")]
    return found


def numbers(text):
    return {float(number.replace(",", "")) for number in re.findall(r"\d[\d,]*(?:\.\d+)?", text)}


def test_the_catalogue_has_every_event_with_its_level_and_fields_and_no_other():
    assert documented() == in_the_source()


def test_the_catalogue_explains_every_field_and_no_other():
    glossary = LOGS.partition("## Fields")[2].partition("\n## ")[0]
    explained = {
        name for names in re.findall(r"(?m)^\| (`.*?) \|", glossary) for name in re.findall(r"\w+", names)
    }
    logged = {field for _, fields in documented().values() for field in fields}
    assert explained == logged | {"timestamp", "level", "event"}


def test_the_catalogue_names_the_events_whose_floods_are_bounded():
    section = LOGS.partition("## Floods")[2].partition("\n## ")[0]
    assert NOISY.keys() <= set(re.findall(r"`([a-z_.]+)`", section)) & in_the_source().keys()


def test_every_flag_is_listed_with_its_default():
    flags = {option.opts[0]: option for option in command.params}
    assert set(re.findall(r"(?m)^\| `(--[a-z-]+)` \|", OPERATIONS)) == flags.keys()
    for flag, option in flags.items():
        default = row(f"`{flag}` |").split("|")[2].strip(" `")
        if option.is_flag:
            assert default == "off", flag
        elif isinstance(option.default, int | float):
            assert numbers(default) == {option.default}, flag
        else:
            assert default == (option.default if isinstance(option.default, str) else ""), flag


def test_the_fixed_limits_have_the_numbers_of_the_code():
    for start, place in LIMITS.items():
        module, names = place.split(":")
        for name in names.split(","):
            assert getattr(importlib.import_module(f"moguls.{module}"), name) in numbers(row(start)), name


def test_the_architecture_shows_the_actors_real_loop():
    source = [line.strip() for line in (ROOT / "server/actors/actor.py").read_text().splitlines()]
    blocks = re.findall(r"(?s)```python\n(.*?)```", (ROOT / "docs/architecture.md").read_text())
    assert len(blocks) == 2
    for block in blocks:
        assert "\n".join(map(str.strip, block.splitlines())) in "\n".join(source)


async def test_every_metric_is_listed(world):
    served = {
        name + "_total" * (family.type == "counter")
        for name, family in (await families(world)).items()
        if not name.startswith("moguls_process_")
    }
    assert set(re.findall(r"`(moguls_\w+)[`{]", OPERATIONS)) == served
