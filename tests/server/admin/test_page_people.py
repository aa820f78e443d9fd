"""Dealing with people on the admin page, while it keeps asking the server."""

import json
from contextlib import ExitStack
from datetime import datetime, timedelta

import pytest
from playwright.sync_api import expect
from websockets.sync.client import connect

from moguls.engine.records import verify_record
from moguls.protocol.codec import JSON
from moguls.server.table.chat import LINES_AT_ONCE, RECENT_CHARS
from tests.server.admin.calls import TOKEN, call_process
from tests.server.admin.test_page import NAME, page, sign_in  # noqa: F401
from tests.support.process import ServerProcess
from tests.support.tokens import KEY, signed
from tests.support.waiting import eventually
from tests.web.conftest import browser  # noqa: F401
from tests.web.friend import Friend
from tests.web.tab import Tab

LONG_URL = f"wss://{'node' * 15}.eu-west-1.games.example.com/moguls/ws"
ODD_ID = "auth0|a/b?c#d%41 é"


@pytest.fixture
def server():
    with ServerProcess("--admin-token", TOKEN, "--jwt-key", KEY, "--advertise", LONG_URL) as server:
        yield server


@pytest.fixture
def admin(page):  # noqa: F811
    """Signed in, and agreeing to every question. `questions` has them."""
    page.questions = []
    page.on("dialog", lambda dialog: (page.questions.append(dialog.message), dialog.accept()))
    sign_in(page)
    expect(page.get_by_label("Find a table")).to_be_visible()
    return page


class User(Friend):
    def __init__(self, socket, player, name):
        self.socket = socket
        self._token = signed(player, name=name)
        super().__init__(socket, name)

    def ask(self, kind, **fields):
        super().ask(kind, **fields, **({"token": self._token} if kind == "hello" else {}))


@pytest.fixture
def user(server):
    with ExitStack() as sockets:

        def arrive(name, player=None):
            socket = connect(server.ws_url, subprotocols=[JSON.subprotocol], proxy=None, max_queue=None)
            return User(sockets.enter_context(socket), player or name.lower(), name)

        yield arrive


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def row(admin, name):
    named = admin.get_by_text(name, exact=True)  # A bot's random id may contain a short name.
    return admin.get_by_role("table", name="People").get_by_role("row").filter(has=named)


def open_table(admin, table):
    admin.goto(f"{admin.url.partition('#')[0]}#table={table}")
    expect(admin.get_by_role("heading", name=table)).to_be_visible()


def closed_game(server, ada):
    table = ada.start_against_a_bot()
    ada.ask("chat", text="Good game.")
    ada.ask("leave")
    call_process(server, f"tables/{table}/close", {})
    eventually(lambda: call_process(server, f"tables/{table}")[1].get("closed"))
    return table


def test_search_finds_an_absent_player_a_closed_game_and_a_link(admin, server, user):
    finished, bo = closed_game(server, user("Ada")), user("Bo")
    running = user("Cy").host()
    bo.ask("join", table=running)
    user("Cy").ask("start")
    bo.socket.close()
    search, found = admin.get_by_label("Find a table"), admin.locator("#tables tbody tr")
    for words, table in (("bo", running), ("ada", finished), (f"https://a.test/m/#table={running}", running)):
        search.fill(words)
        expect(found.get_by_role("button")).to_have_text([f"{table[:4]}… (private)"])
    found.get_by_role("button").click()
    expect(row(admin, "Bo")).to_contain_text("away")


def test_a_closed_game_shows_its_result_its_chat_and_its_record(admin, server, user):
    open_table(admin, closed_game(server, user("Ada")))
    expect(row(admin, "Ada")).to_contain_text("place 2, left")
    expect(admin.get_by_role("region", name="Chat")).to_contain_text("Ada Good game.")
    expect(admin.locator("#detail").get_by_role("button")).to_have_text(["Ban", "Export", "Erase", "Ban"])
    link = admin.get_by_role("link", name="record").evaluate("link => link.href")
    verify_record(admin.request.get(link).body())


def test_anyone_at_a_table_is_removed_and_no_button_takes_their_place(admin, server, user):
    ada = user("Ada")
    table = ada.host()
    ada.ask("add_bot")
    user("Bo", ODD_ID).ask("join", table=table)
    user("Cy").ask("watch", table=table)
    user("Di").ask("watch", table=table)
    open_table(admin, table)
    top = "button => button.getBoundingClientRect().top + scrollY"
    place = button(admin, "Remove Di").evaluate(top)
    for name in ("Abacus", "Bo", "Cy"):
        button(admin, f"Remove {name}").dblclick()
        expect(row(admin, name)).to_contain_text("gone")
    assert button(admin, "Remove Di").evaluate(top) == place
    assert len(server.events("admin.remove")) == len(admin.questions) == 3
    report = call_process(server, f"tables/{table}")[1]
    assert [each["name"] for each in report["table"]["seats"] + report["spectators"]] == ["Ada", "Di"]


def test_removing_a_named_player_warns_that_the_table_closes(admin, server):
    table = call_process(server, "tables", {"players": [ODD_ID, "bo"], "reference": NAME})[1]["table"]
    open_table(admin, table)
    expect(admin.get_by_text(f"Reference {NAME}")).to_be_visible()
    expect(row(admin, ODD_ID)).to_contain_text("seat held")
    row(admin, ODD_ID).get_by_role("button", name="Remove").click()
    expect(button(admin, "Close table")).to_be_hidden()
    assert "it closes" in admin.questions[0]


@pytest.mark.parametrize(("term", "hours"), [("an hour", 1), ("a day", 24), ("a week", 168), ("good", None)])
def test_the_author_of_a_line_is_banned_until_the_ban_is_lifted(admin, server, user, term, hours):
    table, troll = user("Ada").host(), user(NAME, ODD_ID)
    troll.ask("join", table=table)
    troll.ask("chat", text=NAME)
    troll.ask("leave")
    open_table(admin, table)
    button(admin.get_by_role("region", name="Chat"), f"Ban {NAME}").click()
    admin.get_by_label("How long").select_option(f"for {term}")
    admin.get_by_label("Reason").fill(NAME)
    button(admin.get_by_role("dialog"), "Ban").dblclick()
    expect(admin.get_by_role("region", name="Bans")).to_contain_text(f"{ODD_ID} {NAME}")
    assert admin.locator("img").count() == 0
    [ban] = call_process(server, "bans")[1]["bans"]
    lasts = "until" in ban and datetime.fromisoformat(ban["until"]) - datetime.fromisoformat(ban["since"])
    assert (ban["player"], ban["reason"], lasts) == (ODD_ID, NAME, bool(hours) and timedelta(hours=hours))
    assert len(server.events("admin.ban")) == 1

    button(admin, f"Unban {ODD_ID}").click()
    expect(admin.get_by_text("Nobody is banned.")).to_be_visible()
    user(NAME, ODD_ID)


def test_a_ban_that_is_refused_or_misses_a_node_says_so(admin):
    def lose_a_node(route):
        answer = route.fetch().json()
        answer["nodes"].append({"node": "ws://b/ws", "error": "node_unreachable", "message": "B is away."})
        route.fulfill(json=answer)

    admin.get_by_label("Player id").fill(" bo ")
    button(admin, "Ban").click()
    expect(button(admin, "Ban anyway")).to_be_enabled()
    admin.get_by_label("Reason").fill("a\u202eb")
    admin.keyboard.press("Enter")
    expect(admin.get_by_role("dialog").get_by_role("alert")).to_contain_text("U+202E")
    admin.route("**/players/bo/ban", lose_a_node)
    admin.get_by_label("Reason").fill("")
    admin.keyboard.press("Enter")
    expect(admin.get_by_role("status")).to_contain_text("not every node was told. B is away.")
    expect(button(admin, "Unban bo")).to_be_visible()


def test_a_typed_id_is_exported_and_erased(admin, server, user):
    open_table(admin, closed_game(server, user("Ada", ODD_ID)))
    admin.get_by_label("Player id").fill("..")
    button(admin, "Export").click()
    expect(admin.get_by_role("status")).to_contain_text("cannot send")
    admin.get_by_label("Player id").fill(ODD_ID)
    with admin.expect_download() as download:
        button(admin, "Export").click()
    assert download.value.suggested_filename == "player-auth0_a_b_c_d_41_é.json"
    assert "Good game." in str(json.loads(download.value.path().read_bytes()))

    button(admin, "Erase").dblclick()
    expect(admin.get_by_role("status")).to_have_text("Ada is erased.")
    [question] = admin.questions
    assert f"Ada (id {ODD_ID}, 1 table)" in question
    assert "cannot be undone" in question
    expect(row(admin, "Abacus")).to_be_visible()
    for trace in ("Ada", ODD_ID, "Good game."):
        expect(admin.locator("#detail")).not_to_contain_text(trace)


def test_polling_leaves_the_typing_and_the_line_being_read_alone(admin, server, user):
    talkers = [user(f"Talker {number}") for number in range(9)]
    table = talkers[0].host(max_players=12)

    def talk(talker, word):
        for _ in range(LINES_AT_ONCE):
            talker.ask("chat", text=word.ljust(300, "."))

    for talker in talkers[1:]:
        talker.ask("join", table=table)
    for number, talker in enumerate(talkers[:-2]):
        talk(talker, f"Line {number}")
    open_table(admin, table)
    chat = admin.get_by_role("region", name="Chat")
    chat.scroll_into_view_if_needed()
    talk(talkers[-2], "Followed")
    expect(chat.get_by_text("Followed").last).to_be_in_viewport()

    read = chat.get_by_text("Line 3").first
    read.scroll_into_view_if_needed()
    admin.get_by_label("Announce to everyone").press_sequentially("Half a sen")
    place = read.bounding_box()
    talk(talkers[-1], "Later")
    assert 300 * LINES_AT_ONCE * len(talkers) > RECENT_CHARS  # So the server has dropped lines.
    expect(chat.get_by_text("Later")).to_have_count(LINES_AT_ONCE)
    assert read.bounding_box() == place
    admin.keyboard.type("tence")
    expect(admin.get_by_label("Announce to everyone")).to_have_value("Half a sentence")


def test_the_focus_stays_with_its_table_when_the_list_moves(admin, user):
    first = user("Ada").host(private=False)
    button(admin, first).focus()
    expect(button(admin, user("Bo").host(private=False))).to_be_visible()
    expect(button(admin, first)).to_be_focused()


def test_back_reload_and_a_link_lead_to_the_table_and_keep_the_search(admin, user):
    tables = [user(name).host(private=False) for name in ("Ada", "Adam", "Bo")]
    admin.get_by_label("Find a table").fill("ada")
    admin.get_by_label("Status").select_option("lobby")
    expect(button(admin, tables[2])).to_be_hidden()
    for table in tables[:2]:
        button(admin, table).dblclick()
        expect(admin.get_by_role("heading", name=table)).to_be_in_viewport()
    link = admin.url
    button(admin, "Ban Adam").click()
    admin.go_back()
    expect(admin.get_by_role("dialog")).to_be_hidden()
    assert admin.url == link
    admin.go_back()
    admin.reload()
    expect(admin.get_by_role("heading", name=tables[0])).to_be_in_viewport()
    expect(admin.get_by_label("Find a table")).to_have_value("ada")
    expect(admin.get_by_label("Status")).to_have_value("lobby")
    admin.go_back()
    expect(admin.get_by_text("Choose a table")).to_be_visible()

    other = admin.context.new_page()
    other.goto(link)
    sign_in(other)
    expect(other.get_by_role("heading", name=tables[1])).to_be_in_viewport()


@pytest.mark.parametrize(("width", "scheme"), [(320, "light"), (390, "dark"), (900, "dark"), (1280, "light")])
def test_every_button_is_in_view_with_the_longest_names(admin, server, user, width, scheme):
    admin.set_viewport_size({"width": width, "height": 800})
    admin.emulate_media(color_scheme=scheme)
    host = user("W" * 40, "w" * 128)
    table = host.start_against_a_bot()
    host.ask("chat", text="W" * 300)
    user("M" * 40).socket.send(json.dumps({"type": "watch", "table": table}))
    call_process(server, "players/" + "x" * 128 + "/ban", {"reason": "W" * 100, "seconds": 600})
    call_process(server, "announce", {"text": "W" * 200})
    call_process(server, "drain", {})
    open_table(admin, table)
    expect(button(admin, "Remove " + "M" * 40)).to_be_visible()
    expect(button(admin, f"Stop draining {LONG_URL}")).to_be_visible()
    outside = """all => all.filter((each) => each.matches("button")
        ? each.getBoundingClientRect().right > innerWidth : each.scrollWidth > each.clientWidth)
        .map((each) => each.outerHTML)"""
    assert admin.locator("button, .scrolls, .card").evaluate_all(outside) == []
    tab, settling = Tab(admin), admin.locator("[data-fresh]")
    expect(settling).to_have_count(0)
    tab.inspect("admin")
    button(admin, "Ban " + "M" * 40).click()
    expect(admin.get_by_role("dialog")).to_be_visible()
    expect(settling).to_have_count(0)
    assert admin.locator("dialog, dialog button").evaluate_all(outside) == []
    tab.inspect("admin-ban")


def type_and_press(admin, text, name):
    admin.get_by_label("Player id").fill(text)
    button(admin, name).click()


@pytest.mark.parametrize("name", ["Export", "Erase"])
def test_a_name_typed_for_an_id_leads_to_the_search(admin, server, user, name):
    user("Away Annie", "p4").start_against_a_bot()
    type_and_press(admin, "Away Annie", name)
    expect(admin.get_by_role("status")).to_contain_text("Nothing is stored under the id “Away Annie”.")
    expect(admin.get_by_role("status")).to_contain_text("search under Tables")
    assert admin.questions == server.events("admin.erase") == []


def test_a_ban_of_an_unknown_id_warns_and_does_not_make_it_a_player(admin, server, user):
    user("Away Annie", "p4").start_against_a_bot()
    for _ in range(2):  # The second time, a ban is stored under it.
        type_and_press(admin, "Away Annie", "Ban")
        expect(admin.get_by_role("dialog")).to_contain_text("No player is known by the id “Away Annie”.")
        expect(admin.locator("[data-fresh]")).to_have_count(0)
        button(admin, "Ban anyway").click()
        expect(admin.get_by_role("status")).to_contain_text("but it may be nobody's")
        expect(button(admin, "Unban Away Annie")).to_have_text("Unban")
    button(admin, "Erase").click()
    expect(admin.get_by_role("status")).to_contain_text("Only a ban was stored")
    assert "no player" in admin.questions[0]


def test_a_typed_id_is_banned_only_once_the_page_has_said_whose_it_is(admin, server, user):
    closed_game(server, user("Annie", "p4"))
    user(NAME, "p4").start_against_a_bot()
    held, dialog = [], admin.get_by_role("dialog")
    admin.route("**/players/p4", lambda route: held.append(route))
    type_and_press(admin, "p4", "Ban")
    expect(button(dialog, "Ban")).to_be_disabled()
    eventually(lambda: dialog.is_visible() and held)
    held[0].continue_()
    expect(dialog).to_contain_text(f"{NAME} (id p4, 2 tables)")
    button(dialog, "Ban").click()
    expect(admin.get_by_role("status")).to_have_text(f"{NAME} is banned for an hour.")


def test_a_held_seat_does_not_rename_someone_who_is_about_to_be_erased(admin, server, user):
    closed_game(server, user("Annie", "p4"))
    call_process(server, "tables", {"players": ["p4", "p5"]})
    type_and_press(admin, "p4", "Erase")
    expect(admin.get_by_role("status")).to_have_text("Annie is erased.")
    assert "Annie (id p4, 2 tables)" in admin.questions[0]


def test_a_person_is_exported_and_erased_from_their_row(admin, server, user):
    admin.set_viewport_size({"width": 320, "height": 640})
    open_table(admin, user("Ada", ODD_ID).start_against_a_bot())
    for name in ("Remove", "Ban", "Export", "Erase"):
        expect(button(admin, f"{name} Ada")).to_be_in_viewport(ratio=1)
    expect(row(admin, "Abacus").get_by_role("button")).to_have_text(["Remove"])
    with admin.expect_download() as download:
        button(admin, "Export Ada").click()
    assert json.loads(download.value.path().read_bytes())["player"] == ODD_ID
    button(admin, "Erase Ada").click()
    expect(admin.get_by_role("status")).to_have_text("Ada is erased.")
    assert f"Ada (id {ODD_ID}, 1 table)" in admin.questions[0]
    assert [event["player"] for event in server.events("admin.erase")] == [ODD_ID]


def fail_once_done(admin, url, method, status, error):
    """The server acts, but the page is told that it fell short. Gives the message."""
    message = f"It fell short with {error}."

    def fail(route):
        if route.request.method != method:
            return route.continue_()
        route.fetch()
        return route.fulfill(status=status, json={"error": error, "message": message})

    admin.route(url, fail)
    return message


def test_a_ban_that_leaves_a_seat_says_so_and_can_be_asked_again(admin, server, user):
    open_table(admin, user("Ada").start_against_a_bot())
    message = fail_once_done(admin, "**/players/ada/ban", "POST", 503, "unavailable")
    dialog = admin.get_by_role("dialog")
    button(admin, "Ban Ada").click()
    button(dialog, "Ban").click()
    expect(dialog.get_by_role("alert")).to_have_text(message)
    expect(admin.locator("#done")).to_have_text(message)
    admin.unroute_all()
    admin.get_by_label("How long").select_option("for a day")
    button(dialog, "Ban").click()
    expect(admin.get_by_role("status")).to_have_text("Ada is banned for a day.")


@pytest.mark.parametrize(("status", "error"), [(503, "unavailable"), (409, "table_damaged")])
def test_an_erasure_that_falls_short_says_so_and_can_be_asked_again(admin, server, user, status, error):
    open_table(admin, closed_game(server, user("Ada")))
    message = fail_once_done(admin, "**/players/ada", "DELETE", status, error)
    button(admin, "Erase Ada").click()
    expect(admin.get_by_role("status")).to_have_text(message)
    expect(row(admin, "Abacus")).to_be_visible()
    expect(admin.locator("#detail")).not_to_contain_text("Ada")
    admin.unroute_all()
    admin.reload()
    assert call_process(server, "players/ada")[0] == 404
    type_and_press(admin, "ada", "Erase")
    expect(admin.get_by_role("status")).to_have_text("ada is erased.")
    assert len(server.events("admin.erase")) == 2


@pytest.mark.parametrize("way", ["Back", "Cancel", "reload"])
def test_a_dialog_closes_alone_and_leaves_no_step_in_the_history(admin, user, way):
    table = user("Ada").host(private=False)
    button(admin, table).click()
    button(admin, "Ban Ada").click()
    expect(admin.get_by_role("dialog")).to_be_visible()
    scrolled = admin.evaluate("scrollY")
    {"Back": admin.go_back, "Cancel": button(admin, "Cancel").click, "reload": admin.reload}[way]()
    expect(admin.get_by_role("dialog")).to_be_hidden()
    admin.wait_for_function("() => !history.state.dialog")
    expect(admin.get_by_role("heading", name=table)).to_be_visible()
    if way != "reload":
        assert admin.evaluate("scrollY") == scrolled
    admin.go_back()
    expect(admin.get_by_text("Choose a table")).to_be_visible()


def test_a_phone_has_compact_rows_and_every_act_within_a_tap(admin, user):
    admin.set_viewport_size({"width": 320, "height": 640})
    table = user("W" * 40).host(private=False)
    for name in ("Maximiliana Wolfeschlegelsteinhausenberg", "Away Annie", "M" * 40):
        user(name).ask("join", table=table)
    found = admin.locator("#tables tbody tr")
    expect(found).to_contain_text("M" * 40)
    drain = admin.get_by_role("button", name="Drain")
    for control in (drain, admin.get_by_label("Find a table"), button(admin, table)):
        expect(control).to_be_in_viewport(ratio=1)
    assert found.bounding_box()["height"] < 120
    Tab(admin).inspect("admin-top")

    button(admin, table).click()
    expect(button(admin, "Close table")).to_be_in_viewport()
    Tab(admin).inspect("admin-table")
    for part, control in {
        "Players": admin.get_by_label("Player id"),
        "Tables": admin.get_by_label("Find a table"),
        "Announce": admin.get_by_label("Announce to everyone"),
        "Plots": admin.locator("#plots figure").first,
        "Nodes": drain,
    }.items():
        expect(button(admin, f"Go to {part}")).to_be_in_viewport()
        button(admin, f"Go to {part}").click()
        expect(control).to_be_in_viewport(ratio=1)
    assert admin.url.endswith(table)
