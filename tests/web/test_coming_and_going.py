"""Links, tabs, sign-in, spectators and finished games, against a real server."""

import pytest
from playwright.sync_api import expect

from tests.support.process import ServerProcess
from tests.support.tokens import KEY, signed
from tests.web.browsers import in_both_browsers

pytestmark = in_both_browsers


def start_against_a_bot(tab, server):
    link = tab.arrive(server.http_url, "Ada").host(Turn_clock="No clock")
    tab.press("Add easy bot")
    tab.press("Start the game")
    tab.sees("Your turn")
    return link


def resign(tab):
    tab.press("Resign")
    tab.press("Resign", tab.dialog)


def test_a_second_tab_takes_the_seat_and_the_first_can_take_it_back(new_tab, server):
    first = new_tab()
    start_against_a_bot(first, server)
    second = first.another()
    second.page.goto(server.http_url)
    second.sees("Your turn")
    expect(first.banner).to_contain_text("another tab")
    first.press("Play here")
    expect(first.page.get_by_role("button", name="Roll")).to_be_enabled()

    second.press("Be another player")
    second.give_name("Bo")
    expect(second.dock).to_contain_text("You are watching")
    expect(first.page.locator(".facts")).to_contain_text("1 watching")
    expect(second.page.get_by_label("Message")).to_have_count(0)


def test_a_lobby_survives_a_reload_and_its_host_can_remove_a_guest(new_tab, server):
    ada = new_tab().arrive(server.http_url, "Ada")
    link = ada.host(Park_jackpot="On")
    bo = new_tab().arrive(link, "Bo")
    expect(bo.page.locator(".setting", has_text="Park jackpot")).to_contain_text("On")
    ada.page.goto(server.http_url)
    ada.press("Remove Bo")
    ada.press("Remove", ada.dialog)
    expect(bo.banner).to_contain_text("removed from the table by the host")
    bo.sees("Public tables")
    expect(bo.page).to_have_url(f"{server.http_url}/")
    ada.press("Leave")
    ada.press("Leave", ada.dialog)
    ada.sees("Public tables")


def test_leaving_a_game_resigns_it_and_a_dead_link_says_so(new_tab, server):
    tab = new_tab()
    link = start_against_a_bot(tab, server)
    tab.page.go_back()
    tab.press("Resign and leave")
    tab.sees("Public tables")
    server.wait_for("player.resigned", table=link.rpartition("=")[2], cause="left")
    tab.page.goto(f"{server.http_url}/#table=nowhere")
    expect(tab.banner).to_contain_text("no such table")
    tab.sees("Public tables")


def test_a_quick_match_starts_by_itself(new_tab, server):
    tab = new_tab().arrive(server.http_url, "Ada")
    tab.press("Quick match")
    expect(tab.page.locator(".player")).to_have_count(4)


def test_a_finished_game_opens_again_after_a_reload_and_after_a_restart(new_tab, tmp_path):
    with ServerProcess("--store", tmp_path / "moguls.db") as server:
        tab = new_tab()
        start_against_a_bot(tab, server)
        resign(tab)
        tab.sees("The dice were fair")
        tab.page.reload()
        tab.sees("The dice were fair")
        server.stop()
        server.start()
        tab.page.reload()
        tab.sees("The dice were fair")
        tab.press("Front page")
        tab.sees("Public tables")


def test_a_record_with_another_secret_fails_the_check(new_tab, server):
    def swap_secret(route):
        record = route.fetch().json()
        record["seed"]["secret"] = "00" * 32
        route.fulfill(json=record)

    tab = new_tab()
    tab.page.route("**/records/*", swap_secret)
    start_against_a_bot(tab, server)
    resign(tab)
    tab.sees("The dice do not check out")
    expect(tab.page.locator(".findings")).to_contain_text("not the one that the server committed to")


def test_a_server_that_has_forgotten_the_player_gets_a_fresh_start(new_tab):
    with ServerProcess() as server:
        tab = new_tab()
        start_against_a_bot(tab, server)
        server.stop()
        server.start()
        tab.sees("Public tables")
        expect(tab.page.locator(".whoami")).to_contain_text("Ada")
        tab.press("Change name")
        tab.give_name("Adele")
        expect(tab.page.locator(".whoami")).to_contain_text("Adele")


@pytest.mark.parametrize("token", ["abc", "a.b.c"])
@pytest.mark.parametrize("from_elsewhere", [False, True])
def test_a_bad_sign_in_link_costs_a_guest_nothing(new_tab, server, token, from_elsewhere):
    tab = new_tab()
    start_against_a_bot(tab, server)
    if from_elsewhere:
        tab.page.goto(f"{server.http_url}/healthz")
    tab.page.goto(f"{server.http_url}/#token={token}")
    tab.is_told("sign-in link is not valid")
    expect(tab.page.get_by_role("button", name="Roll")).to_be_enabled()
    tab.page.reload()
    expect(tab.page.get_by_role("button", name="Roll")).to_be_enabled()


def test_an_operators_token_signs_in_and_leaves_the_address_bar(new_tab):
    token = signed("7", name="Grace")
    with ServerProcess("--jwt-key", KEY) as server:
        tab = new_tab().arrive(server.http_url, "Anyone")
        tab.sees("Sign in to play")
        tab.page.goto(f"{server.http_url}/#token={token}")
        expect(tab.page.locator(".whoami")).to_have_text("Playing as Grace")
        expect(tab.page).to_have_url(f"{server.http_url}/")
        tab.page.reload()
        expect(tab.page.locator(".whoami")).to_have_text("Playing as Grace")

        tab.press("Play the bots")
        tab.press("Start the game")
        tab.dock.locator("[data-move=roll]").click()
        expect(tab.log).to_contain_text("You rolled")
        with tab.page.expect_response("**/moves?*") as earlier_moves:
            tab.page.reload()
        assert earlier_moves.value.status == 200
