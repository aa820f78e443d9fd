"""Getting bare clients into a game, and through it."""

_PREFERRED = ("decline", "pay", "bankrupt", "buy", "pass", "roll", "end_turn")


def plain_move(peer):
    """A move from `legal` alone that gets the game on; None when it is not this player's to make."""
    moves = peer.moves
    if kind := next((kind for kind in _PREFERRED if moves.get(kind)), None):
        return {"type": kind, "offer": peer.state["offer"]["id"]} if kind == "decline" else {"type": kind}
    kind = next((kind for kind in ("sell", "mortgage") if moves.get(kind)), None)
    return kind and {"type": kind, "square": moves[kind][0]}


async def act_plainly(peer):
    move = plain_move(peer)
    return await peer.act(move.pop("type"), **move)


async def play_to_the_end(peer):
    while peer.state["phase"] != "over":
        await (act_plainly(peer) if plain_move(peer) else peer.receive())


async def gather(peers, bots=0, **settings):
    """The first opens a table, and the rest join it. Returns its id."""
    host = peers[0]
    table = (await host.ask("create", "table", settings=settings))["table"]
    for peer in peers[1:]:
        await peer.ask("join", "table", table=table)
    for _ in range(bots):
        await host.send("add_bot")
    await catch_up(peers)
    return table


async def begin(peers, bots=0, **settings):
    """Gather and start. Returns the peers in seat order."""
    await gather(peers, bots, **settings)
    await peers[0].send("start")
    for peer in peers:
        await peer.expect("snapshot")
    return sorted(peers, key=lambda peer: peer.seat)


async def catch_up(peers):
    for peer in peers:
        await peer.catch_up()


async def play_until(peers, reached):
    """Make plain moves at a table with no bots until `reached(state)`."""
    while not reached(peers[0].state):
        assert peers[0].state["round"] < 300, "the position was never reached"
        mover = next(peer for peer in peers if plain_move(peer))
        seq = (await act_plainly(mover))["seq"]
        for peer in peers:
            if peer.seq < seq:
                await peer.expect("update", seq=seq)


async def play_into_debt(peers):
    """Buy for a few rounds, then give all cash to the last seat, until someone owes another player."""

    def owing(state):
        return "to" in state.get("debt", {})

    def has_cash_to_give(state):
        turn = state["turn"]
        return (
            state["phase"] == "end" and peers[turn] is not peers[-1] and state["players"][str(turn)]["cash"]
        )

    await play_until(peers, lambda state: state["round"] == 4)
    while True:
        await play_until(peers, lambda state: owing(state) or has_cash_to_give(state))
        if owing(state := peers[0].state):
            return
        giver = peers[state["turn"]]
        await giver.act("offer", to=peers[-1].seat, give={"cash": has_cash_to_give(state)})
        await peers[-1].act("accept", offer=giver.state["offer"]["id"])
        await catch_up(peers)
