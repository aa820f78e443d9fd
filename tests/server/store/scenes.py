"""One table in each situation that a server must bring back, and the check that it has."""

import json
from contextlib import AsyncExitStack, asynccontextmanager

from moguls.engine.records import verify_record
from tests.support.games import act_plainly, begin, catch_up, gather, plain_move, play_to_the_end, play_until
from tests.support.peer import Peer


@asynccontextmanager
async def peers_of(server):
    """Gives a function that connects and says hello. The connections end as if the network had failed."""
    async with AsyncExitStack() as connections:

        async def hello(to=server, answer="welcome", **fields):
            peer = await Peer.dial(to.port)
            connections.push_async_callback(peer.stream.aclose)
            await peer.ask("hello", answer, **fields)
            return peer

        yield hello


async def set_scenes(hello):
    """Returns what the players know, as JSON. No table changes until one of them acts."""
    ann, bob, cy, dee, eve, fay, gus, hal, ida = [await hello(name=name) for name in "ABCDEFGHI"]

    await gather([ann, bob], bots=1, private=True, jackpot=True)
    await bob.send("entropy", entropy="a pinch of salt")

    first, second = await begin([cy, dee], turn_seconds=0)
    await first.act("offer", to=second.seat, give={"cash": 5})
    await first.ask("chat", "chat", text="A gift.")

    await begin([eve, fay], turn_seconds=0, start_cash=1000)
    await play_until([eve, fay], lambda state: eve.seq > 70)  # Past a checkpoint.
    await _give_until_in_debt(eve, fay)

    await begin([gus], bots=2, turn_seconds=0)
    while gus.seq < 10 or not gus.moves.get("roll"):
        await (act_plainly(gus) if plain_move(gus) else gus.receive())

    for peer in (hal, ida):
        await begin([peer], bots=1, turn_seconds=0, round_limit=2)
        await play_to_the_end(peer)
    await ida.ask("leave", "left")

    tables = {"lobby": [ann, bob], "offer": [cy, dee], "debt": [eve, fay], "bots": [gus], "finished": [hal]}
    for peers in tables.values():
        await catch_up(peers * 2)
    return {
        "tables": {scene: list(map(_knowledge, peers)) for scene, peers in tables.items()},
        "closed": {"table": ida.table["table"], "token": ida.token, "player": ida.player},
    }


async def _give_until_in_debt(giver, taker):
    def spare_cash(state):
        return "end_turn" in giver.moves and state["players"][str(giver.seat)]["cash"]

    while True:
        await play_until([giver, taker], lambda state: "debt" in state or spare_cash(state))
        if "debt" in giver.state:
            return
        await giver.act("offer", to=taker.seat, give={"cash": spare_cash(giver.state)})
        await taker.act("accept", offer=giver.state["offer"]["id"])
        await giver.catch_up()


def _knowledge(peer):
    table = {key: peer.table.get(key) for key in ("table", "status", "settings", "commitment", "host")}
    seats = [{**seat, "present": None} for seat in peer.table["seats"]]
    own = {key: getattr(peer, key) for key in ("token", "player", "seat", "seq", "last_id", "state")}
    own["chat"] = [line for message in peer.seen if message["type"] == "chat" for line in message["lines"]]
    return json.loads(json.dumps(table | own | {"seats": seats}))


def _includes(whole, part):
    """Later releases may add fields."""
    if isinstance(part, dict):
        return all(key in whole and _includes(whole[key], value) for key, value in part.items())
    if isinstance(part, list):
        return len(whole) == len(part) and all(map(_includes, whole, part))
    return whole == part


async def check_scenes(server, hello, scenes):
    """Every player finds the table as it was, and plays on."""
    back = {}
    for scene, players in scenes["tables"].items():
        back[scene] = [await hello(token=known["token"]) for known in players]
        await catch_up(back[scene])
        for peer, known in zip(back[scene], players, strict=True):
            assert _includes(_knowledge(peer), known), (_knowledge(peer), known)

    await back["lobby"][0].ask("start", "snapshot")

    maker, taker = sorted(back["offer"], key=lambda peer: peer.seat)
    offer = {"type": "offer", "to": taker.seat, "give": {"cash": 5}}
    assert await maker.refusal("act", id=maker.last_id, action=offer) == "duplicate"
    await taker.act("accept", offer=taker.state["offer"]["id"])
    assert taker.state["players"][str(taker.seat)]["cash"] == 1505

    await play_until(back["debt"], lambda state: state["phase"] != "debt")

    [gus] = back["bots"]
    while not any(message.get("cause") == "bot" for message in gus.seen):
        await (act_plainly(gus) if plain_move(gus) else gus.receive())

    [hal] = back["finished"]
    [game] = (await hal.ask("history", "games"))["games"]
    standings = [{key: each[key] for key in ("seat", "place", "worth")} for each in game["players"]]
    assert standings == sorted(hal.state["result"]["standings"], key=lambda each: each["seat"])

    closed = scenes["closed"]
    ida = await hello(token=closed["token"])
    assert (ida.player, ida.seen[0].get("table")) == (closed["player"], None)
    assert [game["table"] for game in (await ida.ask("history", "games"))["games"]] == [closed["table"]]
    for table in (closed["table"], scenes["tables"]["finished"][0]["table"]):
        status, record = server.get(f"/records/{table}")
        assert status == 200
        verify_record(record)
    assert not server.events("table.unreadable") + server.events("player.resigned")
