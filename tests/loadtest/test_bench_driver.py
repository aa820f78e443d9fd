"""The driver of the peers counts a move only when every seat has had exactly one update for it."""

import contextlib
import functools
import json
import threading
from collections import defaultdict

import pytest
from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

from moguls.loadtest.bench.dialects import Relay
from moguls.loadtest.bench.peer_table import PeerTable
from moguls.loadtest.plan import Plan
from moguls.loadtest.running.run import Run

pytestmark = pytest.mark.slow


def drive(audience):
    """Plays on a relay that sends each update to `audience(seats)`. Gives the results and its own count."""
    tables, moves, seating = defaultdict(list), [], threading.Lock()

    def handle(socket):
        with seating:
            seats = tables[socket.request.path]
            seats.append(socket)
            socket.send(json.dumps({"seat": len(seats) - 1}))
        with contextlib.suppress(ConnectionClosed):
            for move in socket:
                moves.append(move)
                for each in audience(seats):
                    each.send('{"type":"update"}')

    with serve(handle, "127.0.0.1", 0) as relay:
        thread = threading.Thread(target=relay.serve_forever)
        thread.start()
        url = f"ws://127.0.0.1:{relay.socket.getsockname()[1]}"
        plan = Plan(urls=(url,), tables=1, think_s=0.01, duration_s=60, patience_s=3)
        run = Run(plan, kind=functools.partial(PeerTable, Relay))
        results = run.play(lambda run: (run.results.problems or run.results.commands > 20) and run.stop())
    thread.join()
    return results, len(moves)


def test_it_counts_the_moves_that_the_peer_made():
    results, moves = drive(lambda seats: seats)
    assert (results.problems, results.commands) == ([], moves)


def test_a_peer_that_leaves_a_seat_out_gets_no_credit():
    results, _ = drive(lambda seats: seats[1:])
    assert (results.commands, results.problems[0].message) == (0, "the table stood still")
