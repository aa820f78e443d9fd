"""Exporting and erasing a player."""

import json
from urllib.parse import quote

import pytest

from moguls.engine.records import verify_record
from moguls.server.config import SignIn
from moguls.server.store.interface import StoreError
from tests.server.admin.calls import TOKEN, call, call_process
from tests.server.backend.studio import STORES, all_that_is_stored, ok, studio
from tests.server.cluster.nodes import await_beats
from tests.server.store.make_fixture import unpack_fixture
from tests.support.games import begin, catch_up, gather, play_until
from tests.support.process import ServerProcess
from tests.support.tokens import KEY, signed
from tests.support.world import ShakyStore, open_world

ID, NAME, SAID, REMARK = "auth0|zq/7x", "Zebedee", "my phone is 555-0199", "ask my lawyer Quill"
PATH = f"players/{quote(ID, safe='')}"
TRACES = ID, NAME, SAID, REMARK


def traces_in(data, traces=TRACES):
    return [text for text in traces if text.encode() in data or text.encode().hex().encode() in data]


async def decline(peers, decliner, reason):
    """Someone else makes an offer, which `decliner` turns down."""
    await play_until(peers, lambda state: state["turn"] != decliner.seat and state["phase"] == "roll")
    maker = peers[peers[0].state["turn"]]
    await maker.act("offer", to=decliner.seat, give={"cash": 1})
    await decliner.act("decline", offer=maker.state["offer"]["id"], reason=reason)
    await catch_up(peers)


async def talk_in_a_game(zeb, others):
    peers = await begin([zeb, *others], turn_seconds=0)
    await decline(peers, zeb, REMARK)
    await play_until(peers, lambda state: zeb.seq > 70)
    for peer, words in ((others[0], "No thanks"), (zeb, REMARK)):
        await decline(peers, peer, words)
    for peer, words in ((others[0], "Good luck"), (zeb, SAID)):
        await peer.send("chat", text=words)
        await peer.catch_up()
    return zeb.table["table"]


@pytest.mark.parametrize("kind", STORES)
async def test_an_erased_player_is_nowhere_and_their_games_still_verify(kind, tmp_path):
    async with studio(kind, tmp_path, "--jwt-key", KEY) as (games, backend, hello):
        zeb = await hello(token=signed(ID, name=NAME))
        ann, bob, cy, dee = [
            await hello(token=signed(name.lower(), name=name)) for name in ("Ann", "Bob", "Cy", "Dee")
        ]

        closed = await talk_in_a_game(zeb, [ann])
        await ann.act("resign")
        chatted = await gather([cy, zeb])
        await zeb.ask("chat", "chat", text=SAID)
        await zeb.ask("leave", "left")
        await zeb.ask("watch", "table", table=(removed := await gather([dee])))
        await dee.send("remove", player=ID)
        await zeb.expect("left")
        invited = ok(backend, "POST", "tables", {"players": [ID, "eve"]})["table"]
        running = await talk_in_a_game(zeb, [ann, bob])
        games.wait_for("table.closed", table=closed)

        data = ok(backend, "GET", PATH)
        tables = {each["table"]: each for each in data["tables"]}
        assert tables.keys() == {closed, chatted, removed, invited, running}
        assert [each["table"] for each in data["results"]] == [closed]
        assert (tables[chatted]["chat"], tables[removed]["removed"], tables[invited]["invited"]) == (
            [SAID],
            True,
            True,
        )
        for table in (closed, running):
            assert (tables[table]["name"], tables[table]["chat"]) == (NAME, [SAID])
            assert [each["text"] for each in tables[table]["trade_messages"]] == [REMARK] * 2
        assert traces_in(all_that_is_stored(games)) == list(TRACES)

        for _ in range(2):
            assert not any("error" in node for node in ok(backend, "DELETE", PATH)["nodes"])
        assert await zeb.close_code() == 4410
        assert (traces_in(all_that_is_stored(games)), call_process(backend, PATH)[0]) == ([], 404)

        await ann.catch_up()
        table, snapshot, chat, _ = ann.seen[-4:]
        assert [line["text"] for line in chat["lines"]] == ["Good luck"]
        assert table["seats"][zeb.seat]["name"] == snapshot["seats"][zeb.seat]["name"] == "Erased player"
        assert "No thanks" in json.dumps(snapshot["past"])
        shown = [table, snapshot, (await hello(token=cy.token)).seen]
        await bob.act("resign")
        shown += [
            await ann.ask("history", "games"),
            ok(backend, "GET", "results"),
            ok(backend, "GET", "tables"),
        ]
        assert len(shown[-2]["results"]) == 2
        for table in (closed, running):
            record = backend.get(f"/records/{table}")[1]
            verify_record(record)
            assert b"No thanks" in record
            shown += [json.loads(record), json.loads(backend.get(f"/records/{table}/steps")[1])]
            shown.append(ok(backend, "GET", f"tables/{table}"))
        assert traces_in(json.dumps(shown).encode() + all_that_is_stored(games)) == []
        assert "expected" in await ann.ask("rematch", "table") and len(ann.table["expected"]) == 1


@pytest.mark.parametrize("kind", STORES)
async def test_an_erased_guest_loses_their_token_and_their_ban(kind, tmp_path):
    async with studio(kind, tmp_path) as (games, backend, hello):
        zeb = await hello(name=NAME)
        ok(backend, "POST", f"players/{zeb.player}/ban", {"reason": SAID})
        data = ok(backend, "GET", f"players/{zeb.player}")
        assert (data["guest"]["name"], data["ban"]["reason"], data["tables"]) == (NAME, SAID, [])
        ok(backend, "DELETE", f"players/{zeb.player}")
        assert (await hello(answer="error", token=zeb.token)).seen[0]["code"] == "bad_token"
        assert traces_in(all_that_is_stored(games), (zeb.player, NAME, SAID)) == []


def test_every_player_of_a_released_store_can_be_erased(tmp_path):
    store, scenes = unpack_fixture("format-1", tmp_path)
    players = [each["player"] for table in (*scenes["tables"].values(), [scenes["closed"]]) for each in table]
    with ServerProcess("--store", store, "--admin-token", TOKEN, "--keep-days", 100_000) as server:
        server.store = store
        assert traces_in(all_that_is_stored(server), players) == players
        for player in players:
            ok(server, "DELETE", f"players/{player}")
        assert traces_in(all_that_is_stored(server), players) == []
        results = ok(server, "GET", "results")["results"]
        assert len(results) >= 4
        for result in results:
            verify_record(server.get(f"/records/{result['table']}")[1])


async def test_an_erasure_that_fails_halfway_is_finished_by_asking_again(monkeypatch):
    def fail(*_):
        raise StoreError("The disk is full.")

    store = ShakyStore()
    async with open_world(store, admin_token=TOKEN) as world:
        zeb, ann, bob = await world.player(NAME), await world.player(), await world.player("Bob")
        table = await talk_in_a_game(zeb, [ann, bob])
        with monkeypatch.context() as patch:
            patch.setattr(store.personal_data, "rewrite_moves", fail)
            assert (await call(world, f"players/{zeb.player}", method="DELETE"))[0] == 503
    async with open_world(store, seed=2, admin_token=TOKEN) as world:
        assert (await call(world, f"players/{zeb.player}", method="DELETE"))[0] == 200
        stored = store.read(table)
        data = stored.head + b"".join(entry for _, entry in stored.entries)
        assert traces_in(data, (zeb.player, *TRACES)) == []


@pytest.mark.config(admin_token=TOKEN)
async def test_an_erasure_that_a_table_has_not_taken_is_not_reported_as_done(world):
    zeb, _ = await begin(await world.players(2))
    world.node.registry.abandon([table := zeb.table["table"]])
    status, answer = await call(world, f"players/{zeb.player}", method="DELETE")
    assert (status, table in answer["message"]) == (503, True)


@pytest.mark.config(admin_token=TOKEN)
async def test_an_id_that_is_only_part_of_something_else_erases_nothing(world):
    ann = await world.player("Ann")
    await begin([ann], bots=1, turn_seconds=0)
    [bot] = [seat["player"] for seat in ann.table["seats"] if "bot" in seat]
    before = world.node.store.sync.head(ann.table["table"])
    for text in ("Ann", ann.player[:4], bot, "running"):
        assert (await call(world, f"players/{text}"))[0] == 404
        assert (await call(world, f"players/{text}", method="DELETE"))[0] == 200
    assert world.node.store.sync.head(ann.table["table"]) == before


@pytest.mark.config(admin_token=TOKEN)
@pytest.mark.parametrize("part", ["head", "move"])
async def test_a_damaged_table_is_named_and_holds_up_no_other(world, part):
    store, (zeb, ann) = world.node.store.sync, await world.players(2)
    tables = []
    for _ in range(2):
        tables.append(await talk_in_a_game(zeb, [ann]))
        await call(world, f"tables/{tables[-1]}/close", {})
        await catch_up([zeb, ann])
    stored = store.read(tables[0])
    if part == "head":
        store.personal_data.rewrite_head(tables[0], stored.head, stored.head + b"x")
    else:
        store.personal_data.rewrite_moves(tables[0], {seq: entry + b"x" for seq, entry in stored.entries})
    status, answer = await call(world, f"players/{zeb.player}", method="DELETE")
    assert (status, answer["message"].endswith(f": {tables[0]}.")) == (409, True)
    data = (await call(world, f"players/{zeb.player}"))[1]
    assert (data["tables"], data["damaged"]) == ([], tables[:1])


@pytest.mark.slow
async def test_an_erasure_that_a_node_has_not_heard_of_is_not_reported_as_done(tmp_path):
    async with studio("cluster", tmp_path) as (games, backend, hello):
        games.stop()
        games.flags += ["--admin-token", "another-token-altogether"]
        games.start()
        await_beats(games.store)
        zeb = await hello(name=NAME)
        status, answer = call_process(backend, f"players/{zeb.player}", method="DELETE")
        assert (status, games.ws_url in answer["message"]) == (503, True)


@pytest.mark.config(admin_token=TOKEN, sign_in=SignIn(KEY, "HS256"))
async def test_a_banned_player_cannot_read_a_games_moves(world):
    request = (
        f"GET /tables/x/moves HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {signed(ID, name=NAME)}\r\n\r\n"
    )
    assert (await world.http(request.encode()))[0] == 404
    await call(world, f"{PATH}/ban", {})
    assert (await world.http(request.encode()))[0] == 401
