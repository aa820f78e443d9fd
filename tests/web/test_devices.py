"""Which page has a player's one connection: another device, another tab, or none."""

from playwright.sync_api import expect

ROUNDS_OF_ASKING_MS = 6000  # Tabs take a seat back sooner than this.


def test_spare_tabs_leave_the_seat_to_another_device(new_tab, server):
    first = new_tab().arrive(server.http_url, "Ada")
    table = first.host().rpartition("=")[2]
    second = first.another()
    second.page.goto(server.http_url)
    second.sees("Your table")

    phone = new_tab()
    phone.page.goto(f"{server.http_url}/healthz")
    phone.page.evaluate(
        "kept => Object.assign(localStorage, kept)", first.page.evaluate("({...localStorage})")
    )
    phone.page.goto(server.http_url)
    expect(second.banner).to_contain_text("another tab")
    phone.page.wait_for_timeout(ROUNDS_OF_ASKING_MS)
    assert len(server.events("player.replaced", table=table)) == 2
    phone.sees("Your table")


def test_a_tab_that_became_another_player_can_go_back_to_the_seat(new_tab, server):
    first = new_tab().arrive(server.http_url, "Ada")
    first.host()
    second = first.another()
    second.page.goto(server.http_url)
    first.press("Be another player")
    second.page.close()
    first.press("Play as Ada again")
    first.sees("Your table")


def test_a_page_that_is_kept_for_the_back_button_is_away_until_it_is_shown_again(new_tab, server):
    tab = new_tab().arrive(server.http_url, "Ada")
    table = tab.host().rpartition("=")[2]
    # A browser under test keeps no such pages, so the events are made here.
    transition = "type => dispatchEvent(new PageTransitionEvent(type, {persisted: true}))"
    tab.page.evaluate(transition, "pagehide")
    assert server.wait_for("player.dropped", table=table)["code"] == 4001
    tab.page.evaluate(transition, "pageshow")
    server.wait_for("player.returned", table=table)
