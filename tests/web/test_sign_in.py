"""A sign-in that expires, against a real server."""

import pytest
from playwright.sync_api import expect

from tests.support.process import ServerProcess
from tests.support.tokens import KEY, player_token
from tests.web.test_coming_and_going import resign

_SWAP_TOKEN = """(token) => localStorage.setItem(
    "moguls.identity", JSON.stringify({...JSON.parse(localStorage["moguls.identity"]), token}))"""
_SWAP_TABS_TOKEN = _SWAP_TOKEN.replace("localStorage", "sessionStorage").replace("identity", "user")


@pytest.fixture
def site(tmp_path):
    with ServerProcess("--jwt-key", KEY, "--store", tmp_path / "moguls.db") as server:
        yield server


@pytest.fixture
def ada(new_tab, site):
    """In a game, with a stored token that has expired."""
    tab = new_tab()
    tab.page.goto(f"{site.http_url}/#token={player_token()}")
    tab.press("Play the bots")
    tab.press("Start the game")
    tab.dock.locator("[data-move=roll]").click()
    expect(tab.log).to_contain_text("You rolled")
    tab.page.evaluate(_SWAP_TOKEN, player_token(lasts_s=-60))
    return tab


def is_playing(tab):
    tab.wait_until("client?.status === 'online' && client.game?.seat !== undefined")
    expect(tab.page.get_by_role("button", name="Resign")).to_be_visible()


def test_the_seat_outlives_the_token_and_afterwards_the_page_asks_for_a_sign_in(ada, site):
    with ada.page.expect_response("**/moves?*") as earlier_moves:
        ada.page.reload()
    assert earlier_moves.value.status == 200
    is_playing(ada)

    site.kill()
    expect(ada.banner).to_contain_text("Reconnecting")
    site.start()
    is_playing(ada)
    expect(ada.banner).not_to_contain_text("sign")

    second = ada.another()
    second.page.goto(site.http_url)
    is_playing(second)
    second.page.close()
    is_playing(ada)
    assert not site.events("player.resigned")

    resign(ada)
    expect(ada.banner).to_contain_text("sign in again")
    ada.page.reload()
    ada.sees("Standings")
    expect(ada.banner).to_contain_text("sign in again")
    ada.press("Step through")
    ada.press("Back to results")
    ada.press("Front page")
    ada.sees("Sign in to play")
    expect(ada.page.locator(".welcome")).to_contain_text("Your sign-in has expired")
    ada.page.goto(f"{site.http_url}/#token={player_token()}")
    ada.press("Rematch")
    ada.sees("Your table")


def test_the_same_users_expired_link_still_leads_to_the_seat(ada, site):
    ada.page.goto(f"{site.http_url}/healthz")
    ada.page.goto(f"{site.http_url}/#token={player_token(lasts_s=-60)}")
    is_playing(ada)


def test_another_users_link_never_leads_to_the_seat(ada, site):
    ada.page.goto(f"{site.http_url}/healthz")
    ada.page.goto(f"{site.http_url}/#token={player_token('bo', lasts_s=-60)}")
    ada.press("Sign in", ada.dialog)
    ada.sees("Sign in to play")
    assert len(site.events("player.connected")) == 1
    ada.press("Go on as Ada")
    is_playing(ada)

    other = ada.another()
    other.page.goto(f"{site.http_url}/#token={player_token('bo')}")
    other.press("Sign in", other.dialog)
    expect(other.page.locator(".whoami")).to_have_text("Playing as Bo")
    # Ada's own tab comes back, and must not leave her resume token where Bo's reload finds it.
    site.kill()
    expect(ada.banner).to_contain_text("Reconnecting")
    site.start()
    is_playing(ada)
    other.page.goto(f"{site.http_url}/healthz")  # The page's own reconnect would store the good token again.
    other.page.evaluate(_SWAP_TABS_TOKEN, player_token("bo", lasts_s=-60))
    other.page.goto(site.http_url)
    other.sees("Sign in to play")


def test_a_tab_that_stood_aside_takes_up_a_game_that_began_in_another(new_tab, site):
    first = new_tab()
    first.page.goto(f"{site.http_url}/#token={player_token()}")
    expect(first.page.locator(".whoami")).to_have_text("Playing as Ada")
    second = first.another()
    second.page.goto(site.http_url)
    second.press("Play the bots")
    second.press("Start the game")
    is_playing(second)
    site.kill()
    site.flags += ["--jwt-key", KEY[::-1]]  # The token that the first tab holds is refused from now on.
    second.page.goto("about:blank")
    site.start()
    is_playing(first)
