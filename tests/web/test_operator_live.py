"""The page, the terminal and the operator's calls together, against a real server."""

import json

import httpx
import pytest
from playwright.sync_api import expect

from tests.server.terminal.test_play import play, playing, read_until
from tests.support.process import TIMEOUT_S, ServerProcess
from tests.support.tokens import KEY, player_token
from tests.web.seat import ADMIN_TOKEN
from tests.web.test_coming_and_going import resign, start_against_a_bot

pytestmark = pytest.mark.slow


def admin(server, method, path, **body):
    headers = {"Authorization": f"Bearer {ADMIN_TOKEN}"}
    url = f"{server.http_url}/admin/api/{path}"
    answer = httpx.request(
        method, url, headers=headers, json=body or None, timeout=TIMEOUT_S, trust_env=False
    )
    return answer.raise_for_status().json()


def player_of(tab):
    return json.loads(tab.page.evaluate("localStorage['moguls.identity']"))["player"]


@pytest.fixture
def site():
    with ServerProcess("--jwt-key", KEY, "--admin-token", ADMIN_TOKEN) as server:
        yield server


def test_a_backends_link_seats_its_players_and_an_erasure_leaves_no_trace_in_the_results(new_tab, site):
    table = admin(site, "POST", "tables", players=["ada", "zebedee"])["table"]
    link = f"{site.http_url}/#table={table}&token="
    ada, stranger = new_tab(), new_tab()
    ada.page.goto(link + player_token("ada"))
    expect(ada.page.locator(".lobby")).to_contain_text("Waiting for 1 more player")
    expect(ada.page).to_have_url(f"{site.http_url}/#table={table}")
    stranger.page.goto(link + player_token("cy"))
    stranger.is_told("reserved for other players")
    expect(stranger.page.get_by_role("button", name="Take a seat")).to_have_count(0)

    with playing("--table", link + player_token("zebedee")) as terminal:
        assert "Everyone is here" in read_until(terminal, "In turn order")
        resign(ada)
        ada.sees("Zebedee wins")
    ada.sees("The dice")
    admin(site, "DELETE", "players/zebedee")
    for tab in (ada, stranger):
        tab.sees("Erased player wins")
        expect(tab.page.get_by_role("img", name="Erased player peaked")).to_be_visible()
        assert "zebedee" not in tab.page.content().lower()


def test_a_banned_guest_is_the_same_player_after_an_unban_and_a_reload(new_tab, server):
    tab = new_tab()
    start_against_a_bot(tab, server)
    player = player_of(tab)
    admin(server, "POST", f"players/{player}/ban", reason="Spam")
    expect(tab.banner).to_contain_text("removed from the table by the operator")
    for _ in range(2):
        tab.sees("You are banned")
        expect(tab.page.locator(".welcome")).to_contain_text("Spam")
        tab.page.reload()
    tab.sees("You are banned")
    admin(server, "POST", f"players/{player}/unban")
    tab.page.reload()
    tab.wait_until("client?.status === 'online'")
    assert player_of(tab) == player


def test_a_banned_users_link_works_after_an_unban_and_a_reload(new_tab, site):
    admin(site, "POST", "players/ada/ban", reason="Spam")
    tab = new_tab()
    tab.page.goto(f"{site.http_url}/#token={player_token()}")
    tab.sees("You are banned")
    run = play("", "--url", site.http_url, "--token", player_token())
    assert (run.returncode, b"Spam" in run.stderr) == (1, True)
    admin(site, "POST", "players/ada/unban")
    tab.page.reload()
    expect(tab.page.locator(".whoami")).to_have_text("Playing as Ada")


def test_no_tab_of_an_erased_guest_comes_back_as_a_new_one(new_tab, server):
    first = new_tab()
    start_against_a_bot(first, server)
    second = first.another()
    second.page.goto(server.http_url)
    second.sees("Your turn")
    seen = len(server.logs)
    admin(server, "DELETE", f"players/{player_of(second)}")
    for tab in (first, second):
        expect(tab.page.get_by_role("alert")).to_contain_text("erased")
        tab.page.reload()
        expect(tab.page.get_by_label("Your name")).to_have_value("")
    assert not server.events("player.connected", after=seen)


@pytest.mark.parametrize(
    ("method", "path", "words"), [("POST", "players/ada/ban", "banned"), ("DELETE", "players/ada", "erased")]
)
@pytest.mark.parametrize("bots", ["1", "2"])
def test_the_terminal_stops_and_says_why(site, method, path, words, bots):
    with playing("--url", site.http_url, "--token", player_token(), "--bots", bots) as terminal:
        read_until(terminal, "[roll] >")
        admin(site, method, path)
        terminal.wait(TIMEOUT_S)
        output = terminal.stdout.read() + terminal.stderr.read()
    assert words in output.decode()
    assert b"Traceback" not in output and b"Trying again" not in output


def test_an_announcement_reaches_a_later_arrival_and_goes_when_it_is_withdrawn(new_tab, site):
    admin(site, "POST", "announce", text="Noon.")
    tab = new_tab()
    tab.page.goto(f"{site.http_url}/#token={player_token()}")
    expect(tab.banner).to_contain_text("Noon.")
    tab.press("Play the bots")
    tab.sees("Your table")
    expect(tab.banner).to_contain_text("Noon.")
    admin(site, "DELETE", "announce")
    expect(tab.banner).not_to_contain_text("Noon.")
