"""From a file's bytes to a `Board` on which every game can be played."""

import re
from collections.abc import Sequence
from functools import cache
from importlib import resources
from typing import Any

import msgspec
from msgspec.structs import replace

from moguls.engine.board import wording
from moguls.engine.board.model import Board, Card, District, Square
from moguls.engine.board.schema import BoardFile, CardEntry, DistrictEntry, SquareEntry
from moguls.engine.documents import DECKS, Deck
from moguls.engine.reading import BadFile, convert, read_json
from moguls.engine.unsafe_text import UNSAFE

MAX_BOARD_BYTES = 2**20


@cache
def default_board() -> Board:
    """The board that comes with the game."""
    return parse_board(resources.files(__package__).joinpath("board.json").read_bytes())


def parse_board(data: bytes) -> Board:
    """Read a board file, or raise `BadFile` with the place and the cause."""
    return board_from_json(read_json(data, MAX_BOARD_BYTES))


def board_from_json(value: Any) -> Board:
    """As `parse_board`, for a document that is already parsed."""
    file = convert(value, BoardFile)
    squares = tuple(_square(entry, at) for at, entry in enumerate(file.squares))
    _check_layout(squares, file)
    board = Board(
        squares=squares,
        districts=_districts(file.districts, squares),
        decks={deck: _deck(deck, getattr(file, deck), squares) for deck in DECKS},
        groups=tuple(_group(square, squares) for square in squares),
        jam=next(square.at for square in squares if square.kind == "jam"),
        payday=file.payday,
        toll=file.toll,
        station_rent=file.station_rent,
        farm_rent=file.farm_rent,
    )
    for deck in DECKS:
        _check_drawing_ends(board, deck)
    return board


def _text(text: str, place: str) -> str:
    if found := UNSAFE.search(text):
        raise BadFile(place, f"the text has the control character U+{ord(found[0]):04X}")
    return text.strip()


def _square(entry: SquareEntry, at: int) -> Square:
    if entry.at not in (None, at):
        raise BadFile(
            f"squares[{at}].at", f"squares are listed in order from 0: expected {at}, got {entry.at}"
        )
    square = msgspec.convert(msgspec.to_builtins(entry) | {"at": at}, Square)
    mortgage = square.price // 2
    return replace(
        square,
        name=_text(square.name, f"squares[{at}].name") or wording.square_name(square.kind, at),
        mortgage=mortgage,
        redeem=mortgage + (mortgage + 9) // 10,
        sale=square.building // 2,
    )


def _check_layout(squares: Sequence[Square], file: BoardFile) -> None:
    if squares[0].kind != "payday":
        raise BadFile("squares[0].kind", "the first square must be `payday`")
    for kind in ("payday", "jam"):
        found = [square.at for square in squares if square.kind == kind]
        if not found:
            raise BadFile("squares", f"a board needs a `{kind}` square")
        if len(found) > 1:
            raise BadFile(
                f"squares[{found[1]}].kind", f"square {found[0]} is already the one `{kind}` square"
            )
    for kind, rents in (("station", file.station_rent), ("farm", file.farm_rent)):
        count = sum(square.kind == kind for square in squares)
        if count > len(rents):
            raise BadFile(f"{kind}_rent", f"{count} {kind}s need a list of {count} rents, not {len(rents)}")


def _group(square: Square, squares: Sequence[Square]) -> tuple[int, ...]:
    if not square.price:
        return ()
    return tuple(
        other.at for other in squares if (other.kind, other.district) == (square.kind, square.district)
    )


def _districts(entries: Sequence[DistrictEntry], squares: Sequence[Square]) -> tuple[District, ...]:
    ids = sorted({square.district for square in squares if square.district})
    described: dict[int, DistrictEntry] = {}
    for index, entry in enumerate(entries):
        if entry.id in described:
            raise BadFile(f"districts[{index}].id", f"district {entry.id} is listed twice")
        if entry.id not in ids:
            raise BadFile(f"districts[{index}].id", f"no street is in district {entry.id}")
        if entry.colour is not None and not re.fullmatch("#[0-9A-Fa-f]{6}", entry.colour):
            raise BadFile(f"districts[{index}].colour", "expected a colour such as #4fb3d9")
        described[entry.id] = replace(entry, name=_text(entry.name, f"districts[{index}].name"))
    return tuple(
        District(
            entry.id,
            entry.name or f"District {entry.id}",
            (entry.colour or wording.district_colour(index, len(ids))).lower(),
        )
        for index, entry in enumerate(described.get(each, DistrictEntry(each)) for each in ids)
    )


def _deck(deck: Deck, entries: Sequence[CardEntry], squares: Sequence[Square]) -> dict[str, Card]:
    cards: dict[str, Card] = {}
    for index, entry in enumerate(entries):
        place = f"{deck}[{index}]"
        card = msgspec.convert(msgspec.to_builtins(entry), Card)
        if not re.fullmatch("[A-Za-z0-9_-]{1,24}", card.id):
            raise BadFile(f"{place}.id", "an id is 1 to 24 letters, digits, `_` or `-`")
        if card.id in cards:
            raise BadFile(f"{place}.id", f"the id `{card.id}` is used twice")
        if card.to >= len(squares):
            raise BadFile(f"{place}.to", f"there is no square {card.to}; the last is {len(squares) - 1}")
        if card.steps >= len(squares):
            raise BadFile(f"{place}.steps", f"{card.steps} steps go right round a board of {len(squares)}")
        if card.kind and all(square.kind != card.kind for square in squares):
            raise BadFile(f"{place}.kind", f"the board has no {card.kind}")
        text = _text(card.text, f"{place}.text") or wording.card_text(card, squares)
        cards[card.id] = replace(card, text=text)
    return cards


def _check_drawing_ends(board: Board, deck: Deck) -> None:
    """A deck cycles, so one card that stays in it and never leads to another card bounds any run of draws."""
    stops = [square.at for square in board.squares if square.kind == deck]
    staying = [card for card in board.decks[deck].values() if card.effect != "green_light"]

    def draws_again(card: Card) -> bool:
        ends = (board.destination(card, at) for at in stops)
        return any(end is not None and board.squares[end].kind in DECKS for end in ends)

    if stops and not staying:
        raise BadFile(
            deck, f"square {stops[0]} draws from this deck, so it needs a card besides Green Lights"
        )
    if stops and all(map(draws_again, staying)):
        raise BadFile(deck, "every card can lead to another card square, so a move might never end")
