"""How `moguls logs` joins lines into slow spells, and what it blames."""

import json

import pytest

from moguls.server.cli.reading.spell_list import SPELLS_LISTED
from tests.server.observe.reading import line, moguls

A, B = "ws://a/ws", "ws://b/ws"


def warn(second, event, node=A, **fields):
    return line(second, event, "warning", **fields, **({"node": node} if node else {}))


def slow(second, seconds, commit_s=0, table="t1", node=A):
    times = {"seconds": seconds, "queue_s": seconds - commit_s, "commit_s": commit_s}
    return warn(second, "table.slow", node, table=table, seq=1, **times)


def late(second, seconds, cause, node=A):
    return warn(second, "server.late", node, seconds=seconds, cause=cause)


def released_slow(second, seconds):
    return warn(second, "table.slow", None, table="t1", seq=1, seconds=seconds, inbox=0)


def summary_of(*lines):
    return json.loads(moguls("logs", "--json", piped="\n".join(lines)).stdout)


def spells_of(*lines):
    return summary_of(*lines)["slow_spells"]


STALL = warn(10, "server.stalled", seconds=3)
SCENES = {
    "a freeze": ([slow(10, 3), STALL, late(10, 2.9, "frozen")], ["frozen"]),
    "a short freeze that no move was read in": ([late(10, 0.3, "frozen")], ["frozen"]),
    "a suspended machine": ([STALL], ["frozen"]),
    "one long piece of work": ([STALL, slow(10, 3), late(10, 2.8, "busy")], ["overload"]),
    "a crowded machine": ([STALL, slow(11, 4), late(13, 6, "starved")], ["starved"]),
    "a lock": ([warn(10, "store.slow", seconds=2), slow(10, 2, 2)], ["store_slow"]),
    "two commits, neither of them slow": ([slow(10, 0.3, 0.3)], ["store_slow"]),
    "a move behind a slow commit": ([warn(10, "store.slow", seconds=2), slow(10, 2)], ["store_slow"]),
    "an outage": (
        [warn(6, "store.away"), warn(10, "store.slow", seconds=6), warn(10, "store.back", seconds=4)],
        ["store_away"],
    ),
    "a lock and then a freeze": ([slow(7, 1, 1), STALL, late(10, 2.9, "frozen")], ["frozen", "store_slow"]),
    "a freeze within a long overload": (
        [*(late(second, 0.7, "busy") for second in range(40)), late(42, 2, "frozen")],
        ["overload", "frozen"],
    ),
    "freezes that pass for overload": (
        [late(9, 0.9, "frozen"), warn(9, "server.overloaded"), line(20, "server.recovered", node=A)],
        ["frozen"],
    ),
    "commits that an overload slowed": (
        [each for n in range(9) for each in (late(n, 0.5, "busy"), slow(n, 0.4, 0.3))],
        ["overload"],
    ),
    "a lock within an overload": (
        [*(late(second, 0.5, "busy") for second in range(9)), slow(9, 2, 2)],
        ["overload", "store_slow"],
    ),
    "released, frozen in a commit": (
        [warn(10, "store.away", None), line(10.01, "store.back", seconds=3)],
        ["unknown"],
    ),
    "no sign": ([slow(10, 1)], ["unknown"]),
    "a sign that is too small": ([late(10, 0.15, "busy"), slow(10, 3)], ["unknown"]),
    "released": ([released_slow(10, 3)], ["unknown"]),
    "released, in an outage": (
        [warn(8, "store.away", None), warn(10, "store.back", None, seconds=2), released_slow(10, 9)],
        ["store_away"],
    ),
    "released, overloaded": ([released_slow(9, 1), warn(10, "server.overloaded", None)], ["overload"]),
    "a commit time from when it included freezes": ([slow(10, 0.6, 0.6, node=None)], ["unknown"]),
}


@pytest.mark.parametrize(("lines", "causes"), SCENES.values(), ids=SCENES)
def test_a_spell_has_the_causes_that_its_lines_bear_out(lines, causes):
    assert [spell["causes"] for spell in spells_of(*lines)] == [causes]


def test_a_spell_has_its_times_and_its_tables_with_the_hardest_hit_first():
    lines = [slow(10, 1, 1), slow(10, 2, 2, "t2"), slow(12, 0.5, 0.5), slow(20, 0.5, table="t3")]
    first, second = spells_of(*lines)
    assert first == {
        "node": A, "start": "2030-01-01T12:00:08Z", "end": "2030-01-01T12:00:12Z", "seconds": 4,
        "causes": ["store_slow"], "slow_moves": 3, "slowest_s": 2, "tables_hit": 2, "tables": ["t2", "t1"],
        "partial": False, "unfinished": False,
    }  # fmt: skip
    assert second["tables"] == ["t3"]
    assert (
        f"  {A}\n"
        "    2030-01-01 12:00:08 to 12:00:12     4.0 s  The store was slow or locked.\n"
        "        Slow moves: 3, of up to 2.0 s. Tables hit: 2 (t2, t1).\n"
    ) in moguls("logs", piped="\n".join(lines)).stdout


def test_a_moment_of_lateness_that_slowed_no_move_is_no_spell():
    assert spells_of(late(10, 0.12, "busy")) == []


def test_a_freeze_does_not_claim_to_list_every_table_that_it_hit():
    [spell] = spells_of(late(10, 2, "frozen"))
    assert (spell["tables_hit"], spell["partial"]) == (0, True)


def test_one_nodes_trouble_explains_nothing_on_another():
    spells = spells_of(slow(10, 3, node=B), late(10, 3, "frozen"), slow(10, 3, table="t2"))
    found = [(each["node"], each["causes"], each["tables"]) for each in spells]
    assert found == [(A, ["frozen"], ["t2"]), (B, ["unknown"], ["t1"])]


def test_files_that_name_no_node_stand_for_theirs(tmp_path):
    (a := tmp_path / "a").write_text(warn(9, "store.away", None))
    (b := tmp_path / "b").write_text(released_slow(10, 3))
    spells = json.loads(moguls("logs", a, b, "--json").stdout)["slow_spells"]
    assert [(each["node"], each["causes"]) for each in spells] == [
        (str(a), ["store_away"]),
        (str(b), ["unknown"]),
    ]


def test_a_restart_ends_an_outage_that_the_log_shows_no_end_to():
    spells = spells_of(warn(1, "store.away"), line(50, "server.restored", node=A), slow(60, 1))
    assert [(each["causes"], each["unfinished"]) for each in spells] == [
        (["store_away"], True),
        (["unknown"], False),
    ]


@pytest.mark.parametrize(("level", "count"), [("info", 1), ("warning", 2)])
def test_an_outage_lasts_until_its_end_unless_the_level_leaves_that_out(level, count):
    lines = [line(0, "table.created", node=A)] * (level == "info") + [warn(1, "store.away"), slow(60, 1)]
    assert len(spells_of(*lines)) == count


def test_counts_are_partial_where_the_throttle_may_have_left_lines_out():
    lines = [slow(1, 1), slow(20, 1), slow(25, 1), slow(25, 1, node=B)]
    lines.append(warn(29, "log.skipped", of="table.slow", lines=400))
    assert [each["partial"] for each in spells_of(*lines)] == [False, True, True, False]
    assert "Tables hit: at least 1 (t1)" in moguls("logs", piped="\n".join(lines)).stdout


def test_the_longest_spells_are_listed_and_all_are_counted():
    lines = [slow(100 * n, n) for n in range(1, SPELLS_LISTED + 4)]
    summary = summary_of(*lines)
    assert [each["seconds"] for each in summary["slow_spells"]] == list(range(4, SPELLS_LISTED + 4))
    assert summary["spells_by_cause"] == {"unknown": SPELLS_LISTED + 3}
    assert "Shorter spells, not listed: 3" in moguls("logs", piped="\n".join(lines)).stdout


@pytest.mark.parametrize("date", ["0001-01-01T00:00:00Z", "9999-12-31T23:59:59.999999Z"])
def test_a_date_at_the_end_of_the_calendar_does_no_harm(date):
    assert len(spells_of(json.dumps(json.loads(slow(1, 1e14)) | {"timestamp": date}))) == 1


def test_a_timeline_says_why_a_move_was_slow_though_the_cause_is_logged_after_it():
    log = "\n".join([STALL, slow(10, 3), late(10, 3, "frozen", B), late(10.1, 3, "busy"), slow(60, 1)])
    steps = map(json.loads, moguls("logs", "--table", "t1", "--json", piped=log).stdout.splitlines())
    whys = ["The server had more work than it could do.", "No line names a cause."]
    assert [step["why"] for step in steps if step["event"] == "table.slow"] == whys
    assert f"node={A}\n    Why: {whys[0]}\n" in moguls("logs", "--table", "t1", piped=log).stdout


def test_the_summary_lists_the_addresses_that_were_throttled():
    lines = [warn(n, "address.throttled", address=f"192.0.2.{n % 2}") for n in range(3)]
    assert summary_of(*lines)["throttled"] == {"192.0.2.0": 2, "192.0.2.1": 1}
    assert "server's work\n       2  192.0.2.0\n" in moguls("logs", piped="\n".join(lines)).stdout
