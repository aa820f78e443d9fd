"""Two browsers and a bot play from the lobby to the rematch, on a real server that restarts."""

import json
import signal
import time

from playwright.sync_api import expect

from moguls.engine.records import verify_record
from tests.support.process import ServerProcess
from tests.web.tab import LAN_HOST, MARKUP, PATIENCE_MS, PHONE

# What a plain player does next: decline an offer, meet a debt if that can be done, buy, roll on.
NEXT_MOVE = """(allowed) =>
    ["decline", "pay", "bankrupt", "sell", "mortgage", "buy", "pass", "roll", "end_turn"]
    .find((move) => document.querySelector(`main[aria-busy=false] .dock [data-move=${move}]${allowed}`))"""
ALLOWED = ":enabled:not([aria-disabled=true])"
DEBT_MOVES = ("pay", "bankrupt", "sell", "mortgage")


def moves(*tabs):
    """Each tab that has a move, and the move, until the game ends, whatever the dice and the bot do."""
    give_up = time.monotonic() + PATIENCE_MS / 1000
    while not tabs[0].page.locator(".results").count():
        assert time.monotonic() < give_up, "nobody has a move, and the game is not over"
        for tab in tabs:
            while move := tab.page.evaluate(NEXT_MOVE, ALLOWED):
                yield tab, move
                give_up = time.monotonic() + PATIENCE_MS / 1000


def make(tab, move):
    tab.dock.locator(f"[data-move={move}]{ALLOWED}").first.click()
    if move == "bankrupt":
        tab.press("Declare bankruptcy", tab.dialog)


def cash(tab):
    return tab.page.locator(".player", has=tab.page.get_by_text("you", exact=True)).locator(".cash")


def give_all_cash(ada, bo):
    amount = cash(ada).inner_text()
    ada.press("Trade", ada.dock)
    ada.dialog.get_by_role("radio", name=MARKUP).check()
    ada.dialog.get_by_label("Cash").first.fill(amount.strip("$").replace(",", ""))
    ada.press("Send offer")
    bo.sees("Ada offers you a trade")
    expect(bo.dock).to_contain_text(amount)
    expect(bo.page).to_have_title("● An offer for you · Moguls")
    bo.press("Accept")
    expect(cash(ada)).to_have_text("$0")


def survive_a_reload_and_two_restarts(server, ada, bo):
    """It is Ada's move, so the table stands still meanwhile."""
    position, latest = ada.page.locator(".players").inner_text(), ada.log.locator("li").last.inner_text()
    ada.page.reload()
    expect(ada.log.locator("li").last).to_have_text(latest)
    for how, words in [
        (signal.SIGTERM, "The server is restarting"),
        (signal.SIGKILL, "The connection dropped"),
    ]:
        server.stop(how)
        for tab in ada, bo:
            expect(tab.banner).to_contain_text(words)
        expect(ada.dock.locator("button:enabled")).to_have_count(0)
        server.start()
        for tab in ada, bo:
            expect(tab.banner).to_be_empty()
    expect(ada.page.locator(".players .cash")).to_have_text(
        [line for line in position.split("\n") if line[:1] == "$"]
    )
    expect(ada.page).to_have_title("● Your turn · Moguls")
    expect(bo.page).to_have_title("Moguls")


def test_two_browsers_and_a_bot_play_a_whole_game(new_tab, tmp_path):
    with ServerProcess("--store", tmp_path / "moguls.db", "--grace", 600) as server:
        ada = new_tab().arrive(server.http_url, "Ada")
        link = ada.host(Round_limit="30 rounds", Turn_clock="No clock", Starting_cash="$2,000")
        # Bo is on a phone, over plain http, where there is no crypto.subtle.
        bo = new_tab(PHONE, "dark").arrive(link.replace("127.0.0.1", LAN_HOST), MARKUP)
        assert bo.page.evaluate("crypto.subtle") is None
        bo.say(f"{MARKUP} says hello")
        expect(ada.page.get_by_role("region", name="Chat")).to_contain_text(f"{MARKUP} says hello")
        ada.press("Add easy bot")
        ada.press("Start the game")

        # Until she has had a debt, Ada ends each turn by giving Bo her cash, so any charge at all brings one.
        restarted = indebted = False
        for tab, move in moves(ada, bo):
            if tab is ada and move in DEBT_MOVES and not indebted:
                ada.sees("You owe")
                bo.sees("Ada owes")
                indebted = True
            if tab is ada and move == "end_turn" and not indebted and cash(ada).inner_text() != "$0":
                give_all_cash(ada, bo)
                if not restarted:
                    survive_a_reload_and_two_restarts(server, ada, bo)
                    restarted = True
            make(tab, move)
        assert restarted and indebted

        for tab in ada, bo:
            tab.sees("The dice were fair")
            expect(tab.page.locator(".findings")).to_contain_text("Your own random share went into the seed")
            expect(tab.page.locator(".standings")).to_contain_text(MARKUP)
            expect(tab.page.locator(".chart .token")).to_have_count(3)
            expect(tab.page.locator("main img")).to_have_count(0)
        with ada.page.expect_download() as download:
            ada.page.get_by_role("link", name="Download record").click()
        data = download.value.path().read_bytes()
        verify_record(data)
        record = json.loads(data)
        assert {"accept", "roll"} <= {action["type"] for action in record["actions"]}
        assert not server.events("player.resigned", cause="disconnected")
        names = [record["players"][standing["seat"]] for standing in record["result"]["standings"]]
        expect(bo.page.locator(".standings bdi")).to_have_text(names)

        bo.press("Step through")
        expect(bo.page.locator(".players .cash")).to_have_text(["$2,000"] * 3)
        bo.press("Last move")
        bo.sees(f"Move {len(record['actions'])} of {len(record['actions'])}")
        bo.press("Back to results")

        ada.press("Rematch")
        bo.press("Join the rematch")
        ada.sees("3 of 12")
