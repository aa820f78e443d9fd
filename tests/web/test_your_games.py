"""The front page's list of the player's finished games, against a real server."""

import json
import re

from playwright.sync_api import expect

from tests.support.process import ServerProcess
from tests.web.tab import MARKUP, PHONE

# Each game is against one bot, and is resigned at once.
LOSE_GAMES = """async (count) => {
    const {client} = await import("./static/server/web/app/connection.js");
    const tables = [];
    while (tables.length < count) {
        tables.push((await client.create({private: true})).table);
        await client.addBot();
        await client.start();
        await client.act({type: "resign"});
        await client.leave();
    }
    (await import("./static/server/web/app/route.js")).goHome();
    return tables;
}"""


def card(tab):
    return tab.page.get_by_role("region", name="Your games")


def expect_tables(tab, tables):
    links = card(tab).get_by_role("link")
    expect(links).to_have_count(len(tables))
    assert links.evaluate_all("links => links.map((link) => link.hash)") == [
        f"#table={each}" for each in tables
    ]


def arrive_at_home(tab, url):
    tab.arrive(url, "Ada").sees("Public tables")
    return tab


def win_against(tab, server, host, *others):
    table = host.host()
    for friend in others:
        friend.ask("join", table=table)
    tab.page.goto(f"{server.http_url}/#table={table}")
    tab.sees(f"{len(others) + 2} of 12")
    tab.wait_for_share()
    host.ask("start")
    for friend in (host, *others):
        friend.act("resign")
    tab.sees("You win")
    return table


class Gate:
    """Stands between the page and the server, and refuses `history` while it is shut."""

    def __init__(self, tab):
        self.shut = False
        tab.page.route_web_socket("**/ws", self._connect)

    def _connect(self, page):
        server = page.connect_to_server()

        def from_page(frame):
            message = json.loads(frame)
            if self.shut and message["type"] == "history":
                refusal = {
                    "type": "error",
                    "code": "unavailable",
                    "message": "Not now.",
                    "ref": message["ref"],
                }
                page.send(json.dumps(refusal))
            else:
                server.send(frame)

        page.on_message(from_page)


def test_games_are_listed_newest_first_and_lead_to_their_results_after_a_restart(
    new_tab, new_friend, tmp_path
):
    with ServerProcess("--store", tmp_path / "moguls.db") as server:
        tab = arrive_at_home(new_tab(), server.http_url)
        [lost] = tab.page.evaluate(LOSE_GAMES, 1)
        expect_tables(tab, [lost])
        won = win_against(tab, server, new_friend(at=server))
        tab.press("Front page")
        expect_tables(tab, [won, lost])
        server.stop()
        server.start()
        tab.page.reload()
        rows = card(tab).get_by_role("link")
        expect(rows).to_contain_text(
            [re.compile(r"1st of 2\s+Against Bo"), re.compile(r"2nd of 2\s+Against Abacus")]
        )
        expect(rows.first.locator("time")).to_have_text(re.compile(r"\d+ \w+ 20\d\d.*\d\d:\d\d"))
        tab.inspect("your-games")
        rows.first.click()
        tab.sees("You win")
        tab.sees("The dice were fair")
        tab.back()
        expect_tables(tab, [won, lost])


def test_a_newcomer_sees_no_list_and_nobody_else_s_games(new_tab, server):
    first = arrive_at_home(new_tab(), server.http_url)
    expect_tables(first, first.page.evaluate(LOSE_GAMES, 1))
    second = first.another()
    second.page.goto(server.http_url)
    second.sees("Your games")
    second.page.evaluate("""async () => {
        (await import("./static/server/web/app/identity.js")).becomeSeparatePlayer();
        (await import("./static/server/web/app/connection.js")).disconnect();
    }""")
    second.give_name("Cy")
    second.sees("Public tables")
    # Requests are answered in order, so the page's own has been answered by then.
    second.page.evaluate(
        "import('./static/server/web/app/connection.js').then(({client}) => client.history())"
    )
    expect(card(second)).to_have_count(0)


def test_older_games_come_on_request_and_a_failure_can_be_retried(new_tab, server):
    tab = new_tab(PHONE)
    gate = Gate(tab)
    tables = arrive_at_home(tab, server.http_url).page.evaluate(LOSE_GAMES, 22)[::-1]
    expect_tables(tab, tables[:20])
    gate.shut = True
    tab.page.reload()
    expect(card(tab)).to_contain_text("could not be fetched")
    tab.inspect("your-games-failed")
    gate.shut = False
    tab.press("Try again")
    expect_tables(tab, tables[:20])

    gate.shut = True
    tab.press("Show older games")
    expect(card(tab)).to_contain_text("could not be fetched")
    expect_tables(tab, tables[:20])
    gate.shut = False
    tab.press("Try again")
    expect_tables(tab, tables)
    expect(card(tab).get_by_role("button")).to_have_count(0)


def test_a_game_that_ended_during_an_outage_is_listed_after_it(new_tab, server, line, new_friend):
    bo, cy = new_friend(), new_friend("Cy")
    table = bo.host()
    cy.ask("join", table=table)
    tab = new_tab().arrive(f"{line.url}/#table={table}", "Ada")
    tab.sees("3 of 12")
    bo.ask("start")
    tab.dock.wait_for()
    tab.press("Leave")
    tab.press("Resign and leave")
    tab.sees("Public tables")
    line.cut()
    expect(tab.banner).to_contain_text("The connection dropped")
    bo.act("resign")
    line.mend()
    expect(card(tab)).to_contain_text(re.compile(r"3rd of 3\s+Against (Bo and Cy|Cy and Bo)"))


def test_long_and_hostile_names_stay_text_and_fit_a_phone(new_tab, server, new_friend):
    tab = arrive_at_home(new_tab(PHONE, "dark"), server.http_url)
    for names in ([MARKUP, "W" * 32, "שלום עולם"], ["Bo", "Cy", "Di", "Ed", "Flo", "Gus"]):
        win_against(tab, server, *map(new_friend, names))
        tab.press("Front page")
    expect(card(tab).get_by_role("link")).to_contain_text(["and 3 others", MARKUP])
    expect(card(tab).locator("img")).to_have_count(0)
    card(tab).scroll_into_view_if_needed()
    tab.inspect("your-games-names")
