"""Logging is set up once for a process, so each of these runs a program of its own."""

import json
import os
import pty
import re
import subprocess
import sys
import textwrap

import pytest

from moguls.server.observe.writing import throttle
from moguls.server.observe.writing.sink import QUEUE_LINES
from moguls.server.observe.writing.throttle import Throttle

HOSTILE = 'a\n{"event":"forged"}\r\x1b[2J\x9b31m\x7f\x85\u2028\u202e\u2066"é'
NOT_PLAIN = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def program(body, level="debug", style="json"):
    head = f"""
        import logging, sys, threading, warnings, structlog
        from moguls.server.observe.logs import dropped_lines, logging_to_stdout
        log = structlog.get_logger()
        with logging_to_stdout({level!r}, {style!r}):
    """
    source = textwrap.dedent(head) + textwrap.indent(textwrap.dedent(body), "    ")
    return [sys.executable, "-c", source]


def output_of(body, **options):
    done = subprocess.run(program(body, **options), capture_output=True, check=True, timeout=60)
    assert done.stderr == b""
    return done.stdout.decode()


def lines_of(body, **options):
    return [json.loads(line) for line in output_of(body, **options).splitlines()]


def test_a_line_begins_with_its_time_level_and_event_and_lower_levels_are_left_out():
    [line] = lines_of("log.info('a.b'); log.warning('c.d', table='t', seq=3)", level="warning")
    assert list(line.items())[1:-1] == [("level", "warning"), ("event", "c.d"), ("table", "t"), ("seq", 3)]
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{6}Z", line["timestamp"])


@pytest.mark.parametrize("text", [HOSTILE, HOSTILE + "\udc80", "\x7f"])
def test_json_keeps_hostile_text_whole_and_harmless(text):
    output = output_of(f"log.info('a.b', name={text!a}, names=[{text!a}])")
    assert not NOT_PLAIN.search(output)
    [line] = map(json.loads, output.splitlines())
    assert (line["name"], line["names"]) == (text, [text])


def test_the_readable_format_lets_no_value_or_exception_pose_as_a_line_or_a_field():
    body = f"log.error('a.b', name={HOSTILE!a}, host='x seq=9', exc_info=ValueError({HOSTILE!a}))"
    output = output_of(body, style="console")
    first, *traceback = output.splitlines()
    assert not NOT_PLAIN.search(output)
    assert re.match(r'\S+Z error +a\.b +name=".*" host="x seq=9" node=\S+$', first)
    assert [row[:6] for row in traceback] == ["    | "] * 2


@pytest.mark.parametrize(("no_colour", "coloured"), [("", True), ("1", False)])
def test_a_terminal_gets_readable_lines(no_colour, coloured):
    ours, theirs = pty.openpty()
    env = os.environ | {"NO_COLOR": no_colour, "TERM": "xterm"}
    subprocess.run(program("log.info('a.b', port=1)", style="auto"), stdout=theirs, env=env, check=True)
    shown = os.read(ours, 1000).decode()
    os.close(ours), os.close(theirs)
    assert ("\x1b[32m" in shown) == coloured
    assert re.sub("\x1b.*?m", "", shown).split()[1:-1] == ["info", "a.b", "port=1"]


def test_libraries_warnings_and_stray_exceptions_share_the_format_and_leak_nothing():
    lines = lines_of("""
        library = logging.getLogger("some.library")
        library.setLevel(logging.DEBUG)
        library.debug("frame %s", "hunter2")
        library.info("frame %s", "hunter2")
        library.warning("no way to %s", "postgresql://u:hunter2@db/x or password=hunter2 host=db")
        warnings.warn("mind this")
        def fail(secret="hunter" + "2"):
            raise KeyError("in a thread")
        thread = threading.Thread(target=fail)
        thread.start(), thread.join()
        class Doomed:
            def __del__(self):
                raise OSError("in a finaliser")
        Doomed()
    """)
    assert [(line["event"], line["level"], line["logger"]) for line in lines] == [
        ("library.message", "warning", "some.library"),
        ("library.message", "warning", "py.warnings"),
        ("library.message", "error", "python"),
        ("library.message", "error", "python"),
    ]
    assert lines[0]["message"] == "no way to postgresql://…@db/x or password=… host=db"
    assert lines[2]["exception"].endswith("KeyError: 'in a thread'")
    assert lines[3]["exception"].endswith("OSError: in a finaliser")
    assert "hunter2" not in json.dumps(lines)


def test_lines_name_the_node_from_any_thread_and_after_it_has_stopped():
    lines = lines_of("""
        from moguls.server.log import get_logger, logging_as
        with logging_as("ws://a/ws"):
            get_logger().info("admin.forwarded", node="ws://b/ws")
            thread = threading.Thread(target=lambda: 1 / 0)
            thread.start(), thread.join()
        for _ in range(11):
            log.info("table.slow")
    """)
    assert (lines[0]["node"], lines[0]["from_node"]) == ("ws://b/ws", "ws://a/ws")
    named = {(line["event"], line["node"]) for line in lines[1:]}
    assert named == {(event, "ws://a/ws") for event in ("library.message", "table.slow", "log.skipped")}


def test_lines_past_the_queue_are_dropped_and_reported_once_the_output_flows_again():
    total = 2 * QUEUE_LINES
    body = f"""
        for n in range({total}):
            log.info("a.b", n=n)
        print(dropped_lines(), file=sys.stderr, flush=True)
        sys.stdin.read()
    """
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(program(body), **pipes) as process:
        dropped = int(process.stderr.readline())  # Every line is logged, though nobody has read one.
        lines = [json.loads(process.stdout.readline()) for _ in range(total - dropped + 1)]
        assert process.communicate()[0] == b""
    assert 0 < dropped < QUEUE_LINES
    assert [line["lines"] for line in lines if line["event"] == "log.dropped"] == [dropped]
    numbers = [line["n"] for line in lines if line["event"] == "a.b"]
    assert numbers == sorted(numbers)


def test_a_full_disk_is_said_once_on_standard_error():
    with open("/dev/full", "wb") as full:  # noqa: PTH123
        body = "for n in range(1000): log.info('a.b', n=n)"
        done = subprocess.run(program(body), stdout=full, stderr=subprocess.PIPE, check=True)
    assert done.stderr == b"Log lines are being dropped: No space left on device\n"


def test_with_no_output_at_all_no_line_goes_to_the_file_that_takes_its_number(tmp_path):
    body = f"file = open({str(tmp_path / 'store')!r}, 'wb'); assert file.fileno() == 1; log.info('a.b')"
    subprocess.run(["sh", "-c", 'exec "$@" >&-', "sh", *program(body)], check=True)
    assert (tmp_path / "store").read_bytes() == b""


def test_a_flood_from_one_address_is_counted_and_hides_nobody_else():
    lines = lines_of("""
        for _ in range(500):
            log.info("hello.refused", address="flooder")
        log.info("hello.refused", address="player")
    """)
    assert [line["address"] for line in lines if "address" in line] == ["flooder"] * 10 + ["player"]
    assert sum(line["lines"] for line in lines if line.get("of") == "hello.refused") == 490


def test_a_flood_from_many_addresses_is_bounded_too():
    pace = Throttle()
    allowed = sum(pace.allows("connection.refused", {"address": n}, now=n // 1000) for n in range(11_000))
    assert allowed == throttle.EVENT_AT_ONCE + 10 * throttle.EVENT_PER_S


def test_a_player_who_reconnects_without_end_is_bounded_but_their_resignation_is_logged():
    pace, fields = Throttle(), {"player": "p", "conn": 1}
    assert sum(pace.allows("player.connected", fields, now=0) for _ in range(1000)) == throttle.PLAYER_AT_ONCE
    assert pace.allows("player.resigned", fields, now=0)
    assert pace.allows("player.connected", {"player": "q", "conn": 2}, now=0)
