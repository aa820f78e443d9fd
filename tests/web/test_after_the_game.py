"""The results screen: its link, its chart, stepping through, and the rematch."""

import itertools
import math

import pytest
from playwright.sync_api import expect

from moguls.engine import seat_colour
from tests.support.process import ServerProcess
from tests.web.fake_table import NAMES
from tests.web.tab import DESKTOP, PHONE

ROUNDS = 30
# For each seat: the round in which it goes out, or else its final worth.
ENDINGS = {
    "mixed": [(None, final) for final in (9000, 4000, 4000, 3900, 60, 40)]
    + [(out_at, 0) for out_at in (1, 1, 14, 15, 29, 30)],
    "all tied": [(None, 2000)] * 12,
    "all poor but one": [(None, 20_000)] + [(None, 10 * seat) for seat in range(1, 12)],
    "last standing": [(None, 9000)] + [(30 - seat // 3, 0) for seat in range(11)],
}

# In pixels: each seat's line, the leader that carries it on, and its token.
MEASURE = """(all) => all.map((series) => {
    const points = (kind) => {
        const line = series.querySelector(`.${kind} polyline`);
        const onScreen = [...line.points].map((point) => point.matrixTransform(line.getScreenCTM()));
        return onScreen.map(({x, y}) => [x, y]);
    };
    const {x, y, width} = series.querySelector(".token").getBoundingClientRect();
    const radius = width / 2;
    return {line: points("line"), leader: points("leader"), token: [x + radius, y + radius], radius};
})"""


def finished_table(friend):
    table = friend.start_against_a_bot()
    friend.act("resign")
    return table


def with_worths(game, endings):
    """Make a real game's steps those of twelve players whose fortunes end as given."""

    def worth(seat, round):
        out_at, final = endings[seat]
        if out_at:
            return 0 if round >= out_at else 1500 + 40 * seat * round // 4
        return 1500 + (final - 1500) * round // ROUNDS + (37 * (seat + 3) * round % 400) * (round < ROUNDS)

    game["seats"] = [
        {"player": name, "name": name, "present": False, "seat": seat, "colour": seat_colour(seat)}
        for seat, name in enumerate(NAMES)
    ]
    game["state"]["players"] = dict.fromkeys(range(12), game["state"]["players"]["0"])
    patches = [
        {"round": round + 1, "players": {seat: {"worth": worth(seat, round)} for seat in range(12)}}
        for round in range(1, ROUNDS + 1)
    ]
    game["steps"] = [
        {"seq": seq, "seat": 0, "events": [], "patch": each} for seq, each in enumerate(patches, 1)
    ]
    return game


def distance_to_path(point, path):
    def to_segment(start, end):
        at, along = complex(*point) - complex(*start), complex(*end) - complex(*start)
        return abs(at - along * min(1, max(0, (at / along).real))) if along else abs(at)

    return min(itertools.starmap(to_segment, itertools.pairwise(path)))


@pytest.mark.parametrize("size", [PHONE, DESKTOP], ids=["phone", "desktop"])
@pytest.mark.parametrize("ending", ENDINGS)
def test_each_token_of_the_chart_is_on_its_own_line_alone(new_tab, server, new_friend, size, ending):
    bo = new_friend()
    table = bo.host()
    for _ in range(11):
        bo.ask("add_bot")
    bo.ask("configure", settings={"private": True, "round_limit": 10})
    bo.ask("start")
    bo.act("resign")
    server.wait_for("table.finished", table=table)
    tab = new_tab(size, "dark" if ending == "last standing" else "light")
    tab.page.route(
        "**/records/*/steps",
        lambda route: route.fulfill(json=with_worths(route.fetch().json(), ENDINGS[ending])),
    )
    tab.arrive(f"{server.http_url}/#watch={table}", "Ada")
    expect(tab.page.locator(".chart .token")).to_have_count(12)
    tab.page.locator(".worth").scroll_into_view_if_needed()
    tab.inspect(f"chart-{ending.replace(' ', '-')}")

    everyone, card = (
        tab.page.locator(".series").evaluate_all(MEASURE),
        tab.page.locator(".worth").bounding_box(),
    )
    for own in everyone:
        assert math.dist(own["line"][-1], own["leader"][0]) < 1
        assert math.dist(own["leader"][-1], own["token"]) < 1
        assert card["x"] < own["token"][0] - own["radius"] < card["x"] + card["width"] - 2 * own["radius"]
    for own, other in itertools.permutations(everyone, 2):
        assert math.dist(own["token"], other["token"]) >= 2 * own["radius"]
        assert distance_to_path(own["token"], other["line"] + other["leader"]) > own["radius"]

    tab.page.locator(".chart .end").nth(3).hover()
    faded = "lines => lines.map((line) => getComputedStyle(line).opacity < 1)"
    assert tab.page.locator(".chart .line").evaluate_all(faded) == [seat != 3 for seat in range(12)]


def test_stepping_through_marks_nobody_away_and_has_the_whole_log(new_tab, server, new_friend):
    bo = new_friend()
    table = bo.host(round_limit=10)
    for _ in range(3):
        bo.ask("add_bot")
    bo.ask("start")
    bo.act("resign")
    server.wait_for("table.finished", table=table)
    tab = new_tab().arrive(f"{server.http_url}/#watch={table}", "Ada")
    tab.press("Step through")
    tab.sees("Move 0 of")
    expect(tab.page.locator(".player")).to_have_count(4)
    expect(tab.page.locator(".player .tag")).to_have_count(0)
    expect(tab.log.locator("li")).to_have_count(0)
    tab.press("Next move")
    tab.sees("Move 1 of")
    opening = tab.log.locator("li").all_inner_texts()
    assert opening
    tab.press("Last move")
    expect(tab.log).to_contain_text("The game is over")
    assert tab.log.locator("li").all_inner_texts()[: len(opening)] == opening
    tab.press("Previous move")
    expect(tab.log).not_to_contain_text("The game is over")
    expect(tab.page.locator(".player", has_text="Bo")).to_contain_text("Resigned")


def test_the_results_have_a_link_to_copy_also_once_the_table_is_gone(new_tab, new_friend, tmp_path):
    with ServerProcess("--store", tmp_path / "moguls.db") as server:
        bo = new_friend(at=server)
        link = f"{server.http_url}/#table={finished_table(bo)}"
        tab = new_tab(PHONE).arrive(link, "Ada")
        tab.page.context.grant_permissions(["clipboard-read", "clipboard-write"])
        for archived in (False, True):
            if archived:
                bo.ask("leave")  # A finished table outlasts a restart while a player has a seat there.
                server.stop()
                server.start()
                server.wait_for("table.closed")
                tab.page.reload()
            tab.sees("The dice match the record")
            expect(tab.page.locator(".chat")).to_have_count(0 if archived else 1)
            expect(tab.page.get_by_label("Link to this table")).to_have_value(link)
            tab.page.evaluate("navigator.clipboard.writeText('')")
            tab.press("Copy link")
            tab.is_told("Link copied")
            assert tab.page.evaluate("navigator.clipboard.readText()") == link
        tab.inspect("archived-results")


@pytest.mark.parametrize("fate", ["started", "abandoned"])
def test_a_rematch_that_cannot_be_joined_is_no_longer_offered(new_tab, server, new_friend, fate):
    bo, ada = new_friend(), new_tab(PHONE)
    ada.page.clock.install()
    ada.arrive(f"{server.http_url}/#table={bo.host()}", "Ada")
    ada.sees("2 of 12")
    bo.ask("start")
    bo.act("resign")
    bo.ask("rematch")
    expect(ada.page.get_by_role("button", name="Join the rematch")).to_be_visible()
    if fate == "started":
        bo.ask("add_bot")
        bo.ask("start")
    else:
        bo.ask("leave")
    ada.page.clock.run_for(15_000)
    expect(ada.page.locator(".rematch-news")).to_contain_text(fate)
    expect(ada.page.get_by_role("link", name="Watch it")).to_have_count(1 if fate == "started" else 0)
    ada.inspect(f"rematch-{fate}")
    ada.press("New rematch")
    ada.sees("Your table")
