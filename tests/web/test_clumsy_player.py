"""Whatever a clumsy player does in a real browser, no seat is lost without a confirmation."""

import os
import random
import re

import pytest
from playwright.sync_api import expect

from tests.web.browsers import in_both_browsers
from tests.web.clumsy_player import ClumsyPlayer
from tests.web.seat import Seat
from tests.web.tab import PHONE

SEEDS = int(os.environ.get("MOGULS_CLUMSY_SEEDS", "2"))
STEPS = 16
# Seeds take these in turn: Ada's part, who else is at the table, and the step before which the game starts.
SCENES = [
    ("host", "nobody", None),
    ("guest", "a friend", STEPS // 2),
    ("host", "a friend", 0),
    ("guest", "a friend", None),
    ("host", "a bot", 0),
    ("guest", "a friend", 0),
    ("host", "a friend", None),
]


def other_links(site, table, new_friend):
    loser = new_friend("Eve")
    finished = loser.start_against_a_bot()
    loser.act("resign")
    return {
        "the front page": f"{site}/",
        "this table": f"{site}/#table={table}",
        "this table, to watch": f"{site}/#watch={table}",
        "this table, with a full stop": f"{site}/#table={table}.",
        "this table, mistyped": f"{site}/#table={table[:-1]}",
        "a dead table": f"{site}/#table=nowhere",
        "a finished game": f"{site}/#table={finished}",
        "another lobby": f"{site}/#table={new_friend('Cy').host()}",
        "another game": f"{site}/#table={new_friend('Di').start_against_a_bot()}",
    }


def sit_down(tab, bo, site, part, company):
    """Returns the table's id."""
    if part == "guest":
        table = bo.host()
        tab.arrive(f"{site}/#table={table}", "Ada").sees("Bo")
        return table
    table = tab.arrive(site, "Ada").host(Turn_clock="No clock").rpartition("=")[2]
    if company == "a bot":
        tab.press("Add easy bot")
    if company == "a friend":
        bo.ask("join", table=table)
    return table


@in_both_browsers
@pytest.mark.parametrize("seed", range(SEEDS), ids="seed{}".format)
def test_no_seat_is_lost_without_a_confirmation(new_tab, new_friend, server, line, seed):
    part, company, start = SCENES[seed % len(SCENES)]
    tab, bo = new_tab(PHONE), new_friend()
    tab.page.goto(f"{server.http_url}/healthz")  # Another site, for Back to lead to.
    seat = Seat(server, sit_down(tab, bo, line.url, part, company))
    links = other_links(line.url, seat.table, new_friend)
    ada = ClumsyPlayer(random.Random(seed), tab, line, links)
    try:
        for step in range(STEPS):
            if step == start:
                ada.steps.append("the game starts")
                if part == "guest":
                    bo.ask("start")
                else:
                    tab.press("Start the game")
                    expect(tab.dock).to_be_visible()
            ada.blunder()
            seat.wait_until_attended(ada.tab)

        # This shows that the seat was still Ada's after the last step, and that a loss would have been seen.
        ada.steps.append("leave on purpose, in a new tab")
        last = ada.tab.another()
        last.page.goto(links["this table"])
        last.press("Leave")
        confirm = last.dialog.get_by_role("button", name=re.compile("^(Leave|Resign and leave)$"))
        expect(confirm).to_be_visible()
        seat.wait_until_attended(last)
        confirm.click()
        seat.wait_until_given_up()
        assert seat.losses()
        assert tab.faults == []
    except Exception as error:
        error.add_note(
            "\n  ".join([f"Seed {seed}: Ada is the {part}, with {company}. Her steps:", *ada.steps])
        )
        raise
