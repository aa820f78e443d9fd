"""Whole runs of the course. They mostly wait, so all those that were selected are under way at once."""

import json
import re
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from moguls.protocol.codec import EVENTS
from moguls.server.drill.checklist import INVARIANTS, STEPS
from tests.drill.running import ROOT, SAMPLE, drill

pytestmark = pytest.mark.slow

AT_ONCE = 20
LINES = {line.name: line for line in STEPS + INVARIANTS}

BOT = (ROOT / "examples/bot.py").read_text()
JS_BOT = re.search(r"```js\n(.*?)```", (ROOT / "docs/javascript.md").read_text(), re.S)[1]
JS_BOT = JS_BOT.replace("moguls-client", (ROOT / "protocol/js/src/index.js").as_uri())
NEEDS_NODE = pytest.mark.skipif(
    not (shutil.which("node") and (ROOT / "node_modules/ws").exists()),
    reason="no Node: install it and run `npm ci` to test the JavaScript client",
)
GSON = Path("/usr/share/java/gson.jar")
NEEDS_JAVA = pytest.mark.skipif(
    not (shutil.which("javac") and GSON.exists()), reason="no JDK with Gson: the Java example needs both"
)

PYTHON = (sys.executable, ROOT / "examples/bot.py", "{url}")
PYTHON_IN_JSON = (sys.executable, "-c", BOT.replace('"Magpie"', '"Magpie", encoding="json"'), "{url}")
JAVASCRIPT = ("node", "--input-type=module", "--eval", JS_BOT, "bot.mjs", "{url}")
JAVA = ("java", "-cp", GSON, ROOT / "examples/Client.java", "{url}")
WHIMSICAL = (*SAMPLE, "quick_match", "cbor", "refs", "whimsical", "chooses_afresh", "stays")
UNUSUAL = (*SAMPLE, "floats_and_nulls", "syncs_when_paused", "reconnects_when_unavailable")
HOPELESS = (
    *SAMPLE,
    *("cannot_mortgage", "goes_by_turn", "gives_up_when_refused", "ignores_resumed"),
    *("waits_for_a_lost_answer", "ignores_moved", "waits_for_a_pong_for_ever"),
)

# Each planted fault, the line that it fails, and some of what that line says.
FAULTS = {
    "waits_for_a_pong_for_ever": ("silence", "did not reconnect within 40 s"),
    "never_starts": ("start", "did not send `start`"),
    "never_moves": ("turn", "made no move"),
    "crashes_on_a_rare_event": ("events", "exited with status 1"),
    "stumbles_on_a_rare_event": ("events", "sent `sync`"),
    "resigns": ("events", "resigned or left"),
    "cannot_mortgage": ("debt", "with a debt"),
    "goes_by_turn": ("offer", "did not answer"),
    "never_pings": ("ping", "no `ping`"),
    "keeps_nulls_inside": ("patches", r'"phase":"roll","players":{"0":{"at":'),
    "syncs_all_the_time": ("patches", "It "),
    "ignores_checksums": ("checksum", "without a `sync`"),
    "drops_unknown_state": ("unknown_state", "`luck`"),
    "crashes_on_unknown_messages": ("unknown_message", "exited with status 1"),
    "stumbles_on_unknown_events": ("unknown_event", "afresh"),
    "crashes_on_unknown_fields": ("unknown_field", "exited with status 1"),
    "ignores_gaps": ("gap", "without waiting for a snapshot"),
    "reconnects_after_a_gap": ("gap", "reconnected instead"),
    "gives_up_when_refused": ("rate_limited", "did not send its move again"),
    "resends_without_waiting": ("rate_limited", "never waited"),
    "ignores_resumed": ("paused", "After `resumed`"),
    "moves_again_when_paused": ("paused", "a new `id`"),
    "never_reconnects": ("reconnect", "exited with status 1"),
    "forgets_its_token": ("reconnect", "without its token"),
    "waits_for_a_lost_answer": ("drop_before", "lost move"),
    "resends_with_a_new_id": ("drop_after", "was applied"),
    "resends_only_moves": ("unavailable", 'refused once, with {"type":"error","code":"unavailable"'),
    "ignores_moved": ("moved", "did not come to"),
    "stays_moved": ("home", "did not return"),
    "tries_once": ("restart", "exited with status 1"),
    "reconnects_without_waiting": ("restart", "never waited"),
    "crashes_at_the_end": ("game_over", "exited with status 3"),
    "babbles": ("messages", r"\u001b[2J\u009b\u202e"),
    "tries_an_illegal_move": ("legal", "must_roll"),
    "counts_from_one_again": ("ids", "`last_id` was already"),
    "closes_with_1000": ("close_code", "closed with 1000"),
}


def runs(*cases):
    return pytest.mark.parametrize("command", cases)


@pytest.fixture(scope="module")
def under_way(request):
    items = [item for item in request.session.items if item.module is request.module]
    commands = [item.callspec.params["command"] for item in items if "command" in item.fixturenames]
    pool = ThreadPoolExecutor(AT_ONCE)
    yield {command: pool.submit(drill, *command) for command in dict.fromkeys(commands)}
    pool.shutdown(cancel_futures=True)


@pytest.fixture
def outcome(under_way, command):
    return under_way[command].result()


def traffic(outcome, arrow):
    """The trace's messages in one direction, each with its mark."""
    found = re.findall(rf"^ *[\d.]+ #\d+ {arrow} (?:\[(\w+)\] )?(\{{.*)$", outcome.log, re.M)
    return [(mark, json.loads(text)) for mark, text in found]


def needing(name):
    """The lines that cannot be tried without this one."""
    direct = {line.name for line in LINES.values() if name in line.needs.split()}
    return direct.union(*map(needing, direct))


@runs(pytest.param(HOPELESS, id="hopeless"))
def test_a_client_that_keeps_stalling_runs_out_of_time(outcome):
    assert {"debt", "offer", "rate_limited"} <= set(outcome.checks("failed"))
    assert "The course ends after 110 s" in outcome.checks("not_reached")["game_over"]["because"]


@runs(
    pytest.param(PYTHON, id="python"),
    pytest.param(PYTHON_IN_JSON, id="python_in_json"),
    pytest.param(JAVASCRIPT, id="javascript", marks=NEEDS_NODE),
    pytest.param(JAVA, id="java", marks=NEEDS_JAVA),
    pytest.param(WHIMSICAL, id="whimsical"),
    pytest.param((*SAMPLE, "fills_the_table", "resends_blindly"), id="plain"),
    pytest.param(UNUSUAL, id="unusual"),
)
def test_a_right_client_passes_and_meets_every_kind_of_event(outcome):
    outcome.assert_passed()
    assert list(outcome.checks("passed")) == list(LINES)
    shown = [message for mark, message in traffic(outcome, "<") if mark != "withheld"]
    met = {event["type"] for message in shown for event in message.get("events", ())}
    assert met == {*EVENTS, "weather_changed"}


@pytest.mark.parametrize(
    ("command", "encoding"), [(PYTHON, "cbor"), (PYTHON_IN_JSON, "json")], ids=["cbor", "json"]
)
def test_the_trace_is_decoded_and_marks_the_drills_changes(outcome, encoding):
    assert f"in moguls.v1.{encoding}" in outcome.log
    sent = {(mark, message["type"]) for mark, message in traffic(outcome, ">")}
    received = {(mark, message["type"]) for mark, message in traffic(outcome, "<")}
    assert {("", "act"), ("withheld", "act"), ("released", "sync"), ("injected", "create")} <= sent
    assert {("", "update"), ("withheld", "update"), ("changed", "pong"), ("injected", "moved")} <= received
    assert "closed by the server with 1012" in outcome.log
    assert "close answered by the client with" in outcome.log
    assert re.search(r'> \[withheld\] \{"type":"hello".*\n.* < \[injected\] \{"type":"moved"', outcome.log)


@runs(*(pytest.param((*SAMPLE, fault), id=fault) for fault in FAULTS))
def test_a_planted_fault_fails_its_own_line_and_hides_no_other(outcome, command):
    name, words = FAULTS[command[-1]]
    failed = outcome.checks("failed")
    assert list(failed) == [name], f"{failed}\n{outcome.log[-8000:]}"
    assert words in failed[name]["did"]
    assert (failed[name]["should"], failed[name]["docs"]) == (LINES[name].should, LINES[name].docs)
    assert set(outcome.checks("not_reached")) == needing(name)
    assert outcome.status == 1 and outcome.report["passed"] is False


@runs(pytest.param((*SAMPLE, "names_no_offer"), id="names_no_offer"))
def test_a_client_that_is_refused_over_and_over_is_shown_the_refusal(outcome):
    did = outcome.checks("failed")["offer"]["did"]
    assert re.search(r'refused \d+ times, last with .*"bad_message".*offer', did)


def test_every_line_has_a_planted_fault():
    assert {name for name, _ in FAULTS.values()} == set(LINES)


@runs(pytest.param((*SAMPLE, "babbles"), id="babbles"))
def test_the_clients_text_is_harmless_in_the_trace_and_its_output_is_kept_apart(outcome):
    assert r'[unreadable] {"type":"chat","text":["\u001b[2J\u009b\u202e"]}' in outcome.log
    assert re.fullmatch(r"[ -~\n]*", outcome.log)
    assert "The client's own output" in outcome.log


@runs(pytest.param((sys.executable, "-c", "import time; time.sleep(600)", "{url}"), id="sleeper"))
def test_a_client_that_never_connects_is_told_so(outcome):
    assert outcome.checks("failed")["start"]["did"] == "It did not connect within 60 s."
    assert not outcome.checks("passed")
