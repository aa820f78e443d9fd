"""What must hold after every move of every game. It reads the public documents, and none of the rules."""

from collections import Counter

from moguls.engine.events import Paid


def check_money_moved_as_told(before, events, after):
    purses = Counter({int(seat): player["cash"] for seat, player in before["players"].items()})
    purses["jackpot"] = before["jackpot"]
    for event in events:
        if isinstance(event, Paid):
            assert event.amount > 0
            purses[event.payer] -= event.amount
            purses[event.payee] += event.amount
            assert event.payer == "bank" or purses[event.payer] >= 0
    assert purses["jackpot"] == after["jackpot"]
    for seat, player in after["players"].items():
        assert purses[int(seat)] == player["cash"]


def check_position(game):
    state, board = game.state(), game.position.board
    _check_deeds(state, board)
    _check_players(state, board)
    _check_course(game, state)
    held = Counter(deck for player in state["players"].values() for deck in player["cards"])
    for deck, cards in board.decks.items():
        pile = game.hidden()[deck]
        assert len(set(pile)) == len(pile) == len(cards) - held[deck]
        assert set(cards) - set(pile) <= set(board.green_lights(deck))


def _check_deeds(state, board):
    for key, deed in state["squares"].items():
        square = board.squares[int(key)]
        assert square.price and not state["players"][str(deed["owner"])]["out"]
        if deed["buildings"]:
            assert square.kind == "street" and deed["buildings"] <= 5
            for street in board.groups[square.at]:
                other = state["squares"][str(street)]
                assert other["owner"] == deed["owner"] and not other["mortgaged"]
                assert other["buildings"] >= deed["buildings"] - 1


def _check_players(state, board):
    estates = Counter()
    for key, deed in state["squares"].items():
        square = board.squares[int(key)]
        value = square.price // 2 if deed["mortgaged"] else square.price
        estates[str(deed["owner"])] += value + deed["buildings"] * square.building
    for seat, player in state["players"].items():
        assert player["cash"] >= 0 and player["worth"] == player["cash"] + estates[seat]
        assert player["at"] == board.jam if player["jam"] else player["tries"] == 0
        assert not (player["out"] and (player["cash"] or player["cards"] or player["jam"]))


def _check_course(game, state):
    legal = game.legal()
    assert ("debt" in state) == (state["phase"] == "debt")
    assert ("result" in state) == (state["phase"] == "over") == (not legal)
    if "refusing" in state:
        assert state["refusing"] == sorted(set(state["refusing"])) != [] and not game.over
        assert not any(seat == state["turn"] or game.is_out(seat) for seat in state["refusing"])
    for seat, moves in legal.items():
        assert moves and not state["players"][seat]["out"]
        assert all(each is True or (each and each == sorted(each)) for each in moves.values())
    if not game.over:
        assert set(legal[str(game.awaited)]) - {"offer"}
        assert sum(not player["out"] for player in state["players"].values()) >= 2
