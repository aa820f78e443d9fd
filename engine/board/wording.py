"""Names, colours and card texts for a board file that leaves them out."""

import colorsys
from collections.abc import Sequence

from moguls.engine.board.model import Card, Kind, Square

_FIXED_NAMES: dict[Kind, str] = {
    "payday": "Payday",
    "headline": "Headline",
    "block_party": "Block Party",
    "jam": "Traffic Jam",
    "park": "City Park",
    "road_works": "Road Works",
}

_INSTRUCTIONS = {
    "advance": "Advance to {place}.",
    "advance_to_next": "Advance to the next {card.kind}.",
    "back": "Go back {card.steps} {squares}.",
    "jam": "Go straight to the Traffic Jam.",
    "green_light": "Green Light. Keep this card to leave the Traffic Jam for free.",
    "collect": "Collect ${card.amount}.",
    "pay": "Pay ${card.amount}.",
    "repairs": "Pay ${card.home} for each home and ${card.tower} for each tower.",
    "pay_each": "Pay each player ${card.amount}.",
    "collect_from_each": "Collect ${card.amount} from each player.",
}


def square_name(kind: Kind, at: int) -> str:
    return _FIXED_NAMES.get(kind) or f"{kind.title()} {at}"


def card_text(card: Card, squares: Sequence[Square]) -> str:
    return _INSTRUCTIONS[card.effect].format(
        card=card, place=squares[card.to].name, squares="square" if card.steps == 1 else "squares"
    )


def district_colour(index: int, count: int) -> str:
    """Hues spread evenly round the wheel."""
    channels = colorsys.hls_to_rgb(index / count, 0.5, 0.6)
    return "#" + "".join(f"{round(255 * channel):02x}" for channel in channels)
