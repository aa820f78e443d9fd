"""Moves that have no answer yet show while they wait."""

import signal
from types import SimpleNamespace

import psutil
import pytest

from moguls.loadtest.plan import Plan
from moguls.loadtest.report import series, terminal
from moguls.loadtest.results import Point, Results
from moguls.loadtest.running.run import Run
from moguls.loadtest.tally import Tally, Waiting


@pytest.mark.timeout(60)
def test_every_table_of_a_frozen_server_has_a_move_waiting(server):
    process, frozen = psutil.Process(server.pid), []

    def watch(run):
        results = run.results
        if not frozen and run.elapsed_s > results.window[0]:
            frozen.append(process.send_signal(signal.SIGSTOP))
        elif any(point.waiting.moves == 3 and point.waiting.oldest_s > 0.5 for point in results.timeline):
            process.send_signal(signal.SIGCONT)
            run.stop()

    try:
        results = Run(Plan(urls=(server.url,), tables=3, think_s=0.02, duration_s=300)).play(watch)
    finally:
        process.send_signal(signal.SIGCONT)
    assert (results.problems, results.waiting) == ([], Waiting(0, 0))


def test_a_stall_that_is_over_still_shows_in_the_timeline_and_in_the_next_plain_line(capsys):
    run = SimpleNamespace(results=Results(Plan(processes=2), []), elapsed_s=1, is_stopping=False)
    with terminal.live_progress(run) as watch:
        for generator, waiting in [
            (0, Waiting(4, 1.4)),
            (1, Waiting(3, 0.2)),
            (0, Waiting()),
            (1, Waiting()),
        ]:
            run.results.add(generator, Tally(began=0, ended=1, waiting=waiting))
            watch(run)
        run.results.close_stretch(1)
        for run.elapsed_s in (5, 10):
            watch(run)
    first, second = capsys.readouterr().err.splitlines()
    assert first.endswith("7 waiting, oldest 1,400 ms")
    assert second.endswith("0 waiting, oldest 0 ms")
    (point,) = series.timeline(run.results.timeline)
    assert (point["waiting"], point["oldest_waiting_ms"]) == (7, 1400)


def test_a_plain_line_covers_every_second_since_the_last(capsys):
    run = SimpleNamespace(results=Results(Plan(), []), elapsed_s=0, is_stopping=False)
    with terminal.live_progress(run) as watch:
        for run.elapsed_s, (rate, p99_ms) in enumerate([(20, 5), (30, 1900), *[(0, None)] * 8], start=1):
            run.results.timeline.append(Point(run.elapsed_s, rate, p99_ms, p99_ms, 80, 0, Waiting()))
            watch(run)
    first, second = capsys.readouterr().err.splitlines()
    assert "80 conns  10/s  p99 1,900.0 ms" in first
    assert "80 conns  0/s  no moves" in second
