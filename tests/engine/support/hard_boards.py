"""The boards within the file's limits that cost the most to load, to study and to play on."""

from moguls.engine.actions import MAX_CARDS, MAX_SQUARES

_ROOM = MAX_SQUARES - 2


def _board(squares, **more):
    return {"squares": [{"kind": "payday"}, {"kind": "jam"}, *squares], **more}


def _deck(card, last=None):
    """All cards but the last are `card(number)`."""
    cards = [*map(card, range(MAX_CARDS - 1)), last or {"effect": "collect", "amount": 1}]
    return [{"id": f"c{number}", **each} for number, each in enumerate(cards)]


def _back(number):
    return {"effect": "back", "steps": number + 1}


def _street(district):
    return {"kind": "street", "district": district, "price": 2, "building": 2, "rent": [1, 2, 4, 8, 12, 16]}


def _chained(card_squares, card):
    kinds = ["headline", "block_party"] * (card_squares // 2)
    others = [_street(1 + at // 2) for at in range(_ROOM - card_squares)]
    return _board([{"kind": kind} for kind in kinds] + others, headline=_deck(card), block_party=_deck(card))


def _padded():
    """Unknown fields, each of which is compared with the names of those that are missing."""
    board = _chained(_ROOM, _back)
    for number, entry in enumerate([*board["squares"], *board["headline"], *board["block_party"]]):
        letters = "eman" if "kind" in entry else "txet"
        entry |= {f"{letters}{chr(0x100 + number)}{chr(0x4E00 + n)}": 0 for n in range(195)}
    return board


HARD_BOARDS = {
    "cards that lead to all other cards": _chained(_ROOM, _back),
    "cards that lead to cards, then streets": _chained(100, _back),
    "cards that lead round in laps": _chained(_ROOM, lambda number: {"effect": "advance", "to": 2 + number}),
    "cards that look far ahead": _chained(116, lambda _: {"effect": "advance_to_next", "kind": "street"}),
    "unknown fields": _padded(),
    "one district": _board([_street(1)] * _ROOM),
    "districts of one": _board([_street(1 + at) for at in range(_ROOM)]),
    "districts of two": _board([_street(1 + at // 2) for at in range(_ROOM)]),
    "only stations": _board([{"kind": "station", "price": 2}] * _ROOM, station_rent=[1] * _ROOM),
    "stations and a district": _board(
        [{"kind": "station", "price": 2}, _street(1)] * (_ROOM // 2), station_rent=[1] * _ROOM
    ),
}
