import gc
import gzip
import io
import json
import select
import subprocess
import sys
import tracemalloc
from collections import deque

import pytest

from moguls.server.cli.reading.source import MAX_LINE_CHARS, Source
from moguls.server.cli.reading.summary import summarise
from moguls.server.cli.reading.timeline import Timeline
from tests.server.observe.reading import line, moguls

GROUP = "  + Exception Group Traceback:\n    | KeyError: 'x'\n    +------------------------------------"
LINES = [
    line(0, "server.listening", port=1),
    line(1, "player.joined", table="t1", player="p1", name="Zoë"),
    line(2, "table.slow", "warning", table="t1", seq=4, seconds=0.3),
    line(3, "table.slow", "warning", table="t2", seq=9, seconds=0.5),
    line(4, "table.slow", "warning", table="t1", seq=7, seconds=0.9),
    line(5, "player.dropped", table="t1", player="p1", cause="link_lost", code=1006, grace_s=60),
    line(6, "store.away", "error", cause="The disk is full."),
    line(7, "table.broken", "error", table="t2", exception=GROUP),
    line(8, "server.late", "warning", seconds=0.4, cause="busy", node="node1"),
    line(9, "table.slow", "warning", table="t1", seq=8, seconds=0.6, commit_s=0.5, node="node1"),
    line(65, "player.resigned", table="t1", player="p1", cause="disconnected"),
    line(66, "player.resigned", table="t3", player="p3", cause="left"),
]
CLEAN = "".join(f"{each}\n" for each in LINES)


def each_line(change):
    return "".join(f"{change(each)}\n" for each in LINES).encode()


SAVED = {
    "BOM": CLEAN.encode("utf-8-sig"),
    "CRLF": CLEAN.replace("\n", "\r\n").encode(),
    "CR": CLEAN.replace("\n", "\r").encode(),
    "no last newline": CLEAN.rstrip().encode(),
    "PowerShell": CLEAN.encode("utf-16"),
    "UTF-16 with no BOM": CLEAN.encode("utf-16-le"),
    "gzip": gzip.compress(CLEAN.encode()),
    "gzip of UTF-16": gzip.compress(CLEAN.encode("utf-16")),
    "truncated in place": bytes(3 * MAX_LINE_CHARS - 20) + CLEAN.encode(),
    "journalctl": each_line(lambda each: f"Jan 01 12:00:00 host moguls[12]: {each}"),
    "journalctl -o json": each_line(lambda each: json.dumps({"_PID": "12", "MESSAGE": each})),
    "docker's file": each_line(lambda each: json.dumps({"log": each + "\n", "stream": "stdout"})),
    "compose": each_line(lambda each: f"\x1b[36mnode1-1  |\x1b[0m {each}"),
    "jq -cS": each_line(lambda each: json.dumps(json.loads(each), sort_keys=True)),
}


@pytest.mark.parametrize("form", SAVED)
@pytest.mark.parametrize("choice", [[], ["--player", "zoë"]])
def test_a_log_reads_the_same_however_it_was_saved(form, choice, tmp_path):
    (tmp_path / "log").write_bytes(SAVED[form])
    result = moguls("logs", tmp_path / "log", *choice)
    assert (result.exit_code, result.stderr) == (0, "")
    assert result.stdout == moguls("logs", *choice, piped=CLEAN).stdout


def test_the_summary_has_errors_resignations_and_slow_tables():
    summary = json.loads(moguls("logs", "--json", piped=CLEAN).stdout)
    assert summary["errors"] == {"store.away: The disk is full.": 1, "table.broken: KeyError: 'x'": 1}
    assert summary["resignations"] == {"disconnected": 1, "left": 1}
    assert [(each["table"], each["seq"]) for each in summary["slow_tables"]] == [("t1", 7), ("t2", 9)]
    text = moguls("logs", piped=CLEAN).stdout
    assert "disconnected  --table t1 --player p1" in text
    assert "0.900 s  table t1 seq 7" in text


def test_cut_off_and_foreign_lines_are_counted_and_cost_no_other_line():
    foreign = ["-- Boot --", LINES[1][:50], '{"event": "click"}', '{"a":' * 9000 + "}", "[1]", "x" * 10**6]
    mixed = (
        "\n".join([*foreign, "", LINES[0][:70] + CLEAN]).encode()
        + b"\xff\xfe\x00\n"
        + LINES[-1][:-5].encode()
    )
    result = moguls("logs", piped=mixed)
    assert result.stdout == moguls("logs", piped=CLEAN).stdout
    assert result.stderr == "standard input: lines skipped, as cut off or not the server's: 8\n"


@pytest.mark.parametrize("choice", [[], ["--json"], ["--table", "t1"], ["--player", "p1", "--json"]])
def test_a_doctored_log_neither_crashes_it_nor_steers_the_terminal(choice):
    doctored = []
    for odd in ("\x1b[2J\x9b\u202e\nforged", None, [], {"a": 1}, -1, 1e308, 10**30, True):
        for fields in map(json.loads, LINES):
            doctored += [json.dumps(fields | {key: odd}) for key in [*fields, "players", "\x1b"]]
    result = moguls("logs", *choice, piped="\n".join(doctored))
    assert result.exit_code == 0
    assert not set("\x1b\x9b\u202e") & set(result.stdout)
    assert "\nforged" not in result.stdout


def test_several_files_are_merged_by_time_and_named(tmp_path):
    (tmp_path / "a").write_text("\n".join(LINES[::2]))
    (tmp_path / "b").write_text("\n".join(LINES[1::2]))
    rows = moguls("logs", tmp_path / "a", tmp_path / "b", "--player", "p1").stdout.splitlines()
    assert [row.split()[2][-1] for row in rows if "Why" not in row] == list("baabaaba")
    assert rows[-1].startswith("    Why: At 12:00:05 their connection broke")


@pytest.mark.parametrize(
    ("arguments", "piped", "cause"),
    [
        (["missing.log"], None, "missing.log: cannot be read: No such file"),
        (["."], None, "Is a directory"),
        ([], "12:00 info server.listening port=1", "--log-format json"),
        ([], "", "no line of a Moguls log"),
        (["--table", "t9"], CLEAN, "No line is about that"),
        (["--player", " "], CLEAN, "cannot be empty"),
        ([], gzip.compress(CLEAN.encode())[:-30], "read only in part"),
    ],
)
def test_what_cannot_be_read_is_refused_with_the_cause(arguments, piped, cause):
    result = moguls("logs", *arguments, piped=piped)
    assert result.exit_code != 0
    assert cause in result.stderr


def test_a_pipe_is_followed_as_it_comes():
    command = [sys.executable, "-m", "moguls.server", "logs", "--table", "t1"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
        process.stdin.write(f"{LINES[1]}\n".encode())
        assert select.select([process.stdout], [], [], 60)[0]
        assert b"player.joined" in process.stdout.readline()


@pytest.mark.parametrize("reader", ["summary", "timeline"])
def test_a_longer_log_leaves_no_more_in_memory(reader, monkeypatch):
    monkeypatch.setattr("moguls.server.cli.reading.spells.TABLES_KEPT", 3)

    def kept_after(count):
        lines = (
            each.replace("p1", f"p{n}")
            .replace("t1", f"t{n}")
            .replace("full", str(n))
            .replace("node1", f"n{n}")
            for n in range(count)
            for each in LINES
        )
        source = Source("log", io.BytesIO("\n".join(lines).encode()))
        tracemalloc.start()
        kept = []

        def entries():
            yield from source
            gc.collect()
            kept.append(tracemalloc.get_traced_memory()[0])

        summarise(entries()) if reader == "summary" else deque(Timeline(None, "Zoë").follow(entries()), 0)
        tracemalloc.stop()
        return kept[0]

    assert kept_after(900) < 1.3 * kept_after(300)
