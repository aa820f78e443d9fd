"""The browser's check of the dice never cries foul at a fair game, and still catches a foul one."""

import json

import pytest
from playwright.sync_api import expect

from tests.support.process import ServerProcess
from tests.web.tab import PHONE

FAIR, CONSISTENT, FOUL = "The dice were fair", "The dice match the record", "The dice do not check out"
CLIENT = "(await import('./static/server/web/app/connection.js')).client"


class Lobby:
    """Bo's table, with a bot, where a test has Ada come and go."""

    def __init__(self, server, bo):
        self.server, self.bo = server, bo
        self.table = bo.host()
        self.link = f"{server.http_url}/#table={self.table}"
        bo.ask("add_bot")

    def seat(self, tab, name=None):
        """Returns once the server has the tab's share."""
        tab.page.goto(self.link)
        if name:
            tab.give_name(name)
        tab.wait_for_share()
        return tab

    def start(self):
        self.bo.ask("start")

    def finish(self, *players):
        """Everyone but the bot resigns."""
        for tab in players:
            tab.wait_until("client?.game")
            ask(tab, "act({type: 'resign'})")
        self.bo.act("resign")
        self.server.wait_for("table.finished", table=self.table)

    def play(self, *players):
        self.start()
        self.finish(*players)


@pytest.fixture
def lobby(server, new_friend):
    return Lobby(server, new_friend())


def ask(tab, request):
    return tab.page.evaluate(f"async () => {CLIENT}.{request}")


def leave(tab):
    tab.press("Leave")
    tab.press("Leave", tab.dialog)
    tab.sees("Public tables")


def close_page(tab):
    """Returns another, still blank, in the same browser."""
    blank = tab.another()
    tab.page.close()
    return blank


def stored(tab, key):
    return json.loads(tab.page.evaluate(f"localStorage['moguls.{key}']"))


def store(tab, server, key, value):
    tab.page.goto(f"{server.http_url}/healthz")
    tab.page.evaluate(f"(text) => localStorage['moguls.{key}'] = text", json.dumps(value))


def finds(tab, heading, *words):
    tab.sees(heading)
    for text in words:
        expect(tab.page.locator(".fairness")).to_contain_text(text)
    assert bool(tab.page.locator(".findings .failed").count()) == (heading not in (FAIR, CONSISTENT))


def falsify(tab, path, change):
    def answer(route):
        document = route.fetch().json()
        change(document)
        route.fulfill(json=document)

    tab.page.route(path, answer)


def without_shares(message):
    for seat in message.get("seats", ()):
        seat.pop("entropy", None)
    return message


def drop_shares_from_record(tab):
    falsify(tab, "**/records/*", lambda record: record["seed"].update(entropy=[]))


def test_someone_who_left_the_lobby_and_then_watched_gets_no_alarm(new_tab, lobby):
    ada = lobby.seat(new_tab(PHONE), "Ada")
    leave(ada)
    lobby.start()
    ada.page.goto(lobby.link)
    ada.dock.wait_for()
    lobby.finish()
    finds(ada, CONSISTENT, "before the start", "You did not play", "cannot prove")
    ada.page.locator(".fairness").scroll_into_view_if_needed()
    ada.inspect("dice-of-a-watcher")


@pytest.mark.parametrize("page_closed", [False, True])
def test_someone_who_was_removed_gets_no_alarm(new_tab, lobby, page_closed):
    ada = lobby.seat(new_tab(), "Ada")
    player = ask(ada, "me.player")
    if page_closed:
        ada = close_page(ada)
    lobby.bo.ask("remove", player=player)
    if not page_closed:
        ada.sees("Public tables")
    lobby.play()
    ada.page.goto(lobby.link)
    finds(ada, CONSISTENT, "You did not play")


def test_someone_whose_grace_ran_out_with_the_page_closed_gets_no_alarm(new_tab, new_friend):
    with ServerProcess("--grace", 0) as server:
        lobby = Lobby(server, new_friend(at=server))
        ada = close_page(lobby.seat(new_tab(), "Ada"))
        server.wait_for("player.left", table=lobby.table)
        lobby.play()
        ada.page.goto(lobby.link)
        finds(ada, CONSISTENT, "You did not play")


def test_after_leaving_and_joining_again_the_new_share_counts(new_tab, lobby):
    ada = lobby.seat(new_tab(), "Ada")
    leave(ada)
    lobby.play(lobby.seat(ada))
    finds(ada, FAIR, "Your own random share went into the seed")


def test_a_share_given_in_another_tab_counts_whatever_the_first_tab_remembers(new_tab, lobby):
    first = lobby.seat(new_tab(), "Ada")
    second = lobby.seat(first.another())
    leave(second)
    lobby.seat(second)
    first.press("Play here")
    first.wait_until("client.status === 'online'")
    lobby.play(first)
    finds(first, FAIR, "Your own random share went into the seed")


def test_a_seat_taken_afresh_on_another_device_raises_no_alarm_on_the_first(new_tab, server, lobby):
    laptop, phone = lobby.seat(new_tab(), "Ada"), new_tab()
    store(phone, server, "identity", stored(laptop, "identity"))
    laptop = close_page(laptop)
    leave(lobby.seat(phone))
    lobby.play(lobby.seat(phone))
    finds(phone, FAIR)
    laptop.page.goto(lobby.link)
    finds(laptop, CONSISTENT, "sat down again elsewhere")


def test_a_player_on_a_device_that_missed_the_lobby_is_told_what_it_cannot_prove(new_tab, server, lobby):
    laptop, phone = lobby.seat(new_tab(), "Ada"), new_tab()
    lobby.start()
    store(phone, server, "identity", stored(laptop, "identity"))
    close_page(laptop)
    phone.page.goto(lobby.link)
    lobby.finish(phone)
    finds(phone, CONSISTENT, "only after the start", "knows of no random share of yours")


def test_another_player_in_the_same_browser_does_not_inherit_the_share(new_tab, server, lobby):
    tab = lobby.seat(new_tab(), "Ada")
    lobby.play(tab)
    finds(tab, FAIR)
    ada = stored(tab, "identity")
    store(tab, server, "identity", {"name": "Cy"})
    tab.page.goto(lobby.link)
    finds(tab, CONSISTENT, "You did not play")
    store(tab, server, "identity", ada | {"name": "Adele"})
    tab.page.goto(lobby.link)
    finds(tab, FAIR)


@pytest.mark.parametrize("played", [False, True])
def test_a_witness_stored_by_the_released_page_counts_only_for_someone_who_played(
    new_tab, server, lobby, played
):
    ada = lobby.seat(new_tab(), "Ada")
    witness = {key: ask(ada, "witness")[key] for key in ("table", "commitment", "entropy")}
    if played:
        lobby.play(ada)
    else:
        leave(ada)
        lobby.play()
    store(ada, server, "witnesses", [witness | {"accepted": True}])
    ada.page.goto(lobby.link)
    finds(ada, FAIR if played else CONSISTENT)


def test_a_stranger_gets_the_check_that_the_record_allows(new_tab, new_friend, tmp_path):
    with ServerProcess("--store", tmp_path / "moguls.db") as server:
        lobby = Lobby(server, new_friend(at=server))
        lobby.play()
        tab = new_tab(PHONE).arrive(lobby.link, "Cy")
        finds(tab, CONSISTENT, "only after the game", "agrees with itself")
        # A restart closes a finished table, and leaves only its record.
        server.stop()
        server.start()
        tab.page.reload()
        finds(tab, CONSISTENT, "only after the game", "agrees with itself", "cannot prove")
        falsify(tab, "**/records/*", lambda record: record["seed"].update(secret="00" * 32))
        tab.page.reload()
        finds(tab, FOUL, "not the one that the server committed to")


def test_a_server_that_drops_a_share_as_the_game_starts_is_caught(new_tab, lobby):
    def relay(socket):
        def pass_on(frame):
            message = json.loads(frame)
            socket.send(frame if message.get("status") == "lobby" else json.dumps(without_shares(message)))

        socket.connect_to_server().on_message(pass_on)

    ada = new_tab()
    ada.page.route_web_socket("**/ws", relay)
    drop_shares_from_record(ada)
    falsify(ada, "**/records/*/steps", without_shares)
    lobby.play(lobby.seat(ada, "Ada"))
    finds(ada, FOUL, "Your random share was left out")
    ada.page.reload()
    finds(ada, FOUL, "Your random share was left out")


def test_a_record_that_drops_the_share_of_a_player_who_missed_the_start_is_caught(new_tab, lobby):
    ada = close_page(lobby.seat(new_tab(), "Ada"))
    lobby.start()
    drop_shares_from_record(ada)
    falsify(ada, "**/records/*/steps", without_shares)
    ada.page.goto(lobby.link)
    lobby.finish(ada)
    finds(ada, FOUL, "Your random share was left out")


def roll_once(ada, lobby):
    lobby.start()
    ada.wait_until("client.game")
    while not ask(ada, "moves.roll"):
        lobby.bo.ask("sync")
        lobby.bo.finish_turn()
    ask(ada, "act({type: 'roll'})")


def test_a_changed_roll_in_the_record_is_caught(new_tab, lobby):
    def load_die(record):
        dice = next(action for action in record["actions"] if "dice" in action)["dice"]
        dice[0] = dice[0] % 6 + 1

    ada = lobby.seat(new_tab(), "Ada")
    falsify(ada, "**/records/*", load_die)
    roll_once(ada, lobby)
    lobby.finish(ada)
    finds(ada, FOUL, "Roll 1 is not what the seed gives")


def test_a_record_of_other_moves_than_were_shown_is_caught(new_tab, lobby):
    def renumber(game):
        for step in game["steps"]:
            step["seq"] += 1000

    ada = lobby.seat(new_tab(), "Ada")
    falsify(ada, "**/records/*/steps", renumber)
    roll_once(ada, lobby)
    lobby.finish(ada)
    finds(ada, "The record is not the game that you saw")


def test_rolls_that_a_restored_backup_has_lost_raise_no_alarm(new_tab, new_friend, tmp_path):
    path = tmp_path / "moguls.db"
    with ServerProcess("--store", path, "--grace", 600) as server:
        ada, cy = new_tab().arrive(server.http_url, "Ada"), new_tab()
        cy.arrive(ada.host(Turn_clock="No clock"), "Cy")
        ada.wait_until("client.table.seats.filter((seat) => seat.entropy).length === 2")
        ask(ada, "start()")
        server.stop()
        backup = {file: file.read_bytes() for file in tmp_path.glob("moguls.db*")}
        server.start()
        for tab in ada, cy:
            tab.page.reload()
            tab.wait_until("client?.game")
        first = ada if ask(ada, "moves.roll") else cy
        ask(first, "act({type: 'roll'})")
        server.stop()
        for file, data in backup.items():
            file.write_bytes(data)
        server.start()
        first.wait_until("client.status === 'online' && client.game.seq === 0")
        ask(first, "act({type: 'resign'})")
        finds(first, FAIR)
