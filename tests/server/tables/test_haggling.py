"""Counters, refusals of further offers, the limit on offers, and the explanations that agree with them."""

import pytest

from moguls.engine import Decline, Side, Terms
from moguls.engine.bots import make_bot
from moguls.server.table.offer_limit import OFFERS_PER_TURN
from tests.support.games import act_plainly, begin, catch_up, gather, plain_move, play_until
from tests.support.world import ShakyStore, open_world

in_both_encodings = pytest.mark.parametrize("encoding", ["cbor", "json"])
COIN = {"cash": 1}


async def offer(maker, taker):
    update = await maker.act("offer", to=taker.seat, give=COIN)
    await taker.catch_up()
    return update["events"][0]["offer"]


async def use_up_offers(maker, count, to=1):
    for _ in range(count):
        await maker.act("offer", to=to, give=COIN)
        await maker.act("withdraw", offer=maker.state["offer"]["id"])


async def trying(peer, kind, **fields):
    """The code and the sentence with which a move is refused."""
    error = await peer.ask("act", "error", id=peer.last_id + 1, action={"type": kind, **fields})
    return error["code"], error["message"]


async def blocked_offers(peer):
    blocked = (await peer.ask("explain", "explanation"))["blocked"]
    return {each.get("to"): (each["code"], each["message"]) for each in blocked if each["move"] == "offer"}


@in_both_encodings
async def test_a_counter_outlasts_a_restart_and_can_be_sent_unchanged(encoding):
    store = ShakyStore()
    async with open_world(store) as world:
        maker, taker = await begin(await world.players(2, encoding=encoding))
        await taker.act("decline", offer=await offer(maker, taker), counter={"give": {"cash": 70}})
        [declined] = (await maker.expect("update"))["events"]
    empty = {"cash": 0, "squares": [], "cards": 0}
    assert declined["counter"] == {"give": empty | {"cash": 70}, "take": empty}
    async with open_world(store, seed=2) as world:
        maker, taker = [await world.come_back(peer, encoding=encoding) for peer in (maker, taker)]
        assert (await maker.ask("sync", "snapshot"))["past"][-1] == declined
        await maker.act("offer", to=taker.seat, **declined["counter"])
        await taker.act("accept", offer=maker.state["offer"]["id"])
        assert taker.state["players"]["1"]["cash"] == 1570


@in_both_encodings
@pytest.mark.parametrize(
    ("fields", "code"),
    [
        ({"counter": {"give": {"cash": 1501}}}, "partner_lacks"),
        ({"counter": {"take": {"cash": 1501}}}, "not_enough_cash"),
        ({"counter": {}}, "empty_offer"),
        ({"counter": {"give": COIN}, "no_more": True}, "counter_with_no_more"),
        ({"counter": {"give": {"cash": -1}}}, "bad_message"),
        ({"counter": {"gives": COIN, "take": COIN}}, "bad_message"),
        ({"counter": {"give": {"csah": 9}, "take": COIN}}, "bad_message"),
        ({"no_more": 1}, "bad_message"),
    ],
)
async def test_a_bad_decline_leaves_the_offer_open(encoding, fields, code):
    async with open_world() as world:
        maker, taker = await begin(await world.players(2, encoding=encoding))
        number = await offer(maker, taker)
        assert (await trying(taker, "decline", offer=number, **fields))[0] == code
        await taker.act("accept", offer=number)


@in_both_encodings
async def test_no_more_outlasts_a_restart_and_ends_with_the_turn(encoding):
    store = ShakyStore()
    async with open_world(store) as world:
        peers = maker, second, _ = await begin(await world.players(3, encoding=encoding))
        update = await second.act("decline", offer=await offer(maker, second), no_more=True)
        assert (update["events"][0]["no_more"], update["patch"]["refusing"]) == (True, [1])
    async with open_world(store, seed=2) as world:
        peers = maker, _, third = [await world.come_back(peer, encoding=encoding) for peer in peers]
        refusal = await trying(maker, "offer", to=1, give=COIN)
        assert (refusal[0], await blocked_offers(maker)) == ("offers_refused", {1: refusal})
        await third.act("decline", offer=await offer(maker, third), no_more=True)
        await catch_up(peers)
        assert (maker.state["refusing"], "offer" in maker.moves) == ([1, 2], False)
        await play_until(peers, lambda state: state["turn"] == 1)
        assert "refusing" not in maker.state


# The restart comes before the first checkpoint, after it, and after the last offer.
@pytest.mark.parametrize("before", [10, 40, OFFERS_PER_TURN - 1])
async def test_a_turn_has_fifty_offers_however_the_server_restarts(before):
    store = ShakyStore()
    async with open_world(store) as world:
        peers = maker, _, third = await begin(await world.players(3))
        await third.act("decline", offer=await offer(maker, third), no_more=True)
        await use_up_offers(maker, before)
    async with open_world(store, seed=2) as world:
        peers = maker, second, _ = [await world.come_back(peer) for peer in peers]
        await use_up_offers(maker, 49 - before)
        assert "offer" not in maker.moves
        assert (await maker.ask("sync", "snapshot"))["legal"] == {"0": {"roll": True}}
        refusal = await trying(maker, "offer", to=1, give=COIN)
        assert refusal[0] == "too_many_offers"
        assert await blocked_offers(maker) == {
            None: refusal,
            2: await trying(maker, "offer", to=2, give=COIN),
        }
        assert (await trying(second, "offer", to=0, give=COIN))[0] == "not_your_turn"
        await act_plainly(maker)
        assert "offer" not in maker.moves
        await catch_up(peers)
        await play_until(peers, lambda state: state["turn"] == 1)
        await use_up_offers(second, OFFERS_PER_TURN, to=0)


async def test_the_last_offer_of_a_turn_gets_no_counter():
    async with open_world() as world:
        maker, taker = await begin(await world.players(2))
        await use_up_offers(maker, OFFERS_PER_TURN - 1)
        number = await offer(maker, taker)
        code, sentence = await trying(taker, "decline", offer=number, counter={"give": {"cash": 2}})
        assert (code, "other player" in sentence) == ("too_many_offers", True)
        await taker.act("decline", offer=number)


async def test_a_bot_keeps_its_counter_to_the_last_offer_to_itself(monkeypatch):
    async with open_world() as world:
        [maker] = await begin([await world.player()], bots=1)
        while "roll" not in maker.moves:
            await (act_plainly(maker) if plain_move(maker) else maker.receive())

        def haggle(self, position, moves):
            return Decline(position.offer.id, "More.", Terms(Side(cash=2)))

        monkeypatch.setattr(type(make_bot("normal", 0, 0)), "choose", haggle)
        answers = []
        for _ in range(OFFERS_PER_TURN):
            await maker.act("offer", to=1 - maker.seat, give=COIN)
            answers += (await maker.expect("update"))["events"]
        assert ["counter" in each for each in answers] == [True] * 49 + [False]
        assert (answers[-1]["reason"], world.events("bot.refused")) == ("More.", [])


@in_both_encodings
async def test_an_explanation_goes_to_its_asker_and_says_what_trying_would(encoding):
    async with open_world() as world:
        peers = await begin(await world.players(2, encoding=encoding))
        await play_until(peers, lambda state: len(state["squares"]) > 5)
        watcher = await world.player(encoding=encoding)
        await watcher.ask("watch", "snapshot", table=peers[0].table["table"])
        watched = await watcher.ask("explain", "explanation")
        assert (watched["seq"], watched["blocked"]) == (watcher.seq, [])
        assert {str(rent["square"]) for rent in watched["rents"]} == watcher.state["squares"].keys()
        for peer in peers:
            await peer.catch_up()
            assert "explanation" not in [message["type"] for message in peer.seen]
            explanation = await peer.ask("explain", "explanation")
            assert explanation["rents"] == watched["rents"]
            assert len(explanation["blocked"]) > 4
            for each in explanation["blocked"]:
                fields = {"to": 1 - peer.seat, "give": COIN} if each["move"] == "offer" else {}
                fields |= {"square": each["square"]} if "square" in each else {}
                assert await trying(peer, each["move"], **fields) == (each["code"], each["message"])


async def test_there_is_nothing_to_explain_before_a_game():
    async with open_world() as world:
        ann = await world.player()
        assert await ann.refusal("explain") == "not_at_a_table"
        await gather([ann])
        assert await ann.refusal("explain") == "not_started"


async def test_too_many_explanations_cost_no_move(autojump_clock):
    async with open_world(rate=5, per_address=100) as world:
        first, _ = await begin(await world.players(2))
        for _ in range(20):
            await first.ask("explain", "explanation")
        assert await first.refusal("explain") == "rate_limited"
        await first.act("roll")
