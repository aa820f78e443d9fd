"""The links that an operator's site gives out, in clumsy hands, against a real server."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.process import ServerProcess
from tests.support.tokens import KEY, player_token
from tests.web.line import Line
from tests.web.seat import ADMIN_TOKEN
from tests.web.test_operator_live import admin


@pytest.fixture
def site():
    with ServerProcess("--jwt-key", KEY, "--admin-token", ADMIN_TOKEN, "--grace", "5") as server:
        yield server


def reserve(site, players=("ann", "bob"), **settings):
    return admin(site, "POST", "tables", players=players, settings=settings)["table"]


def follow(tab, site, player, table=None, **claims):
    place = f"table={table}&" if table else ""
    tab.page.goto(f"{site.http_url}/#{place}token={player_token(player, **claims)}")
    return tab


def is_seated(tab, player, status):
    tab.wait_until(
        f"client?.status === 'online' && client.me.player === '{player}' && connection.holdsSeat()"
        f" && client.table.status === '{status}'"
    )


def offers_no_guest_form(tab):
    tab.sees("Sign in to play")
    expect(tab.page.locator("body")).not_to_contain_text("No account needed")


def test_another_users_link_asks_in_a_new_tab_and_each_tab_stays_its_user(new_tab, site):
    table = reserve(site, turn_seconds=0, grace_seconds=300)
    ann, bob = follow(new_tab(), site, "ann", table), follow(new_tab(), site, "bob", table)
    is_seated(ann, "ann", "running")
    seen = len(site.logs)
    second = follow(ann.another(), site, "bob", table)
    expect(second.dialog).to_contain_text("for Bob, but Ann has a seat")
    second.press("Cancel")
    second.sees("You have a seat")
    assert not site.events("player.connected", after=seen)
    is_seated(bob, "bob", "running")

    follow(second, site, "bob", table).press("Sign in", second.dialog)
    is_seated(second, "bob", "running")
    for tab, player in ((ann, "ann"), (second, "bob")):
        tab.page.reload()
        is_seated(tab, player, "running")
    is_seated(follow(ann.another(), site, "ann", table), "ann", "running")


def test_a_tab_stays_its_user_when_another_signs_in_before_it_has_a_seat(new_tab, site):
    zoe = follow(new_tab(), site, "zoë")
    zoe.sees("Public tables")
    bob = follow(zoe.another(), site, "bob")
    expect(bob.page.locator(".whoami")).to_have_text("Playing as Bob")
    zoe.host()
    zoe.page.reload()
    is_seated(zoe, "zoë", "lobby")
    is_seated(follow(zoe.another(), site, "zoë"), "zoë", "lobby")
    bob.page.reload()
    expect(bob.page.locator(".whoami")).to_have_text("Playing as Bob")


def test_a_confirmed_link_leads_to_its_own_table_and_an_ended_seat_asks_nothing(new_tab, site):
    first, second = reserve(site, grace_seconds=300), reserve(site, ("cy", "di"))
    tab = follow(new_tab(), site, "ann", first)
    tab.sees("Reserved table")
    follow(tab, site, "cy", second).press("Sign in", tab.dialog)
    is_seated(tab, "cy", "lobby")
    expect(tab.page).to_have_url(f"{site.http_url}/#table={second}")
    admin(site, "POST", f"tables/{first}/close")
    other = follow(tab.another(), site, "eve")
    expect(other.page.locator(".whoami")).to_have_text("Playing as Eve")


def test_there_is_no_guest_form_until_the_server_admits_guests(new_tab, site):
    late = follow(new_tab(), site, "ann", lasts_s=-60)
    offers_no_guest_form(late)
    with late.page.expect_response("**/moves?*"):
        late.page.reload()
    offers_no_guest_form(late)

    first = follow(new_tab(), site, "bob")
    first.sees("Public tables")
    second = follow(first.another(), site, "bob")
    expect(first.banner).to_contain_text("Play here")
    expect(first.banner).not_to_contain_text("Be another player")
    admin(site, "DELETE", "players/bob")
    for tab in (first, second):
        expect(tab.page.get_by_role("alert")).to_contain_text("erased")
        offers_no_guest_form(tab)
        tab.page.reload()
        offers_no_guest_form(tab)

    site.kill()
    site.flags = []
    site.start()
    late.page.reload()
    late.give_name("Ann")
    late.sees("Public tables")


def test_a_dead_link_leaves_a_banner_until_the_player_moves_on(new_tab, site):
    tab = follow(new_tab(), site, "ann", "nowhere")
    expect(tab.banner).to_contain_text(re.compile("no such table.*the site that sent you here"))
    tab.host()
    expect(tab.banner).to_be_empty()


def test_a_drain_puts_the_start_off_and_leaves_no_word_over_the_game(new_tab, site):
    table = reserve(site)
    admin(site, "POST", "drain", draining=True)
    ann, bob = follow(new_tab(), site, "ann", table), follow(new_tab(), site, "bob", table)
    expect(bob.page.locator(".next-step")).to_contain_text("about to stop")
    bob.page.reload()
    for tab in (ann, bob):
        expect(tab.page.locator(".next-step")).to_contain_text("about to stop")
        expect(tab.page.locator("main")).not_to_contain_text("Starting in")
    admin(site, "POST", "drain", draining=False)
    is_seated(ann, "ann", "running")
    expect(ann.page.locator("body")).not_to_contain_text("about to stop")


def test_the_front_page_leads_back_to_a_held_seat(new_tab, site):
    table = reserve(site)
    tab = follow(new_tab(), site, "ann", table)
    expect(tab.page.locator(".setting", has_text="Who can join")).to_contain_text("Invited players")
    tab.press("Leave")
    tab.press("Leave", tab.dialog)
    expect(tab.banner).to_contain_text("A seat is held")
    tab.inspect("held-seat")
    tab.page.reload()
    tab.page.get_by_role("link", name="Back to your table").click()
    is_seated(tab, "ann", "lobby")
    admin(site, "POST", f"tables/{table}/close")
    expect(tab.banner).to_contain_text("has been closed")
    expect(tab.banner).not_to_contain_text("A seat is held")


def test_the_lobby_names_who_is_away_and_their_page_joins_again_after_the_grace(new_tab, site):
    table = reserve(site, ("ann", "bob", "cy"))
    ann, bob = follow(new_tab(), site, "ann", table), new_tab()
    waiting = ann.page.locator(".next-step")
    with Line(site.port) as line:
        bob.page.goto(f"{line.url}/#table={table}&token={player_token('bob')}")
        is_seated(bob, "bob", "lobby")
        line.cut()
        expect(waiting).to_contain_text("1 more player, and for Bob to come back")
        expect(waiting).to_contain_text("2 more players")
        line.mend()
        expect(waiting).to_contain_text("1 more player")
        is_seated(bob, "bob", "lobby")
