"""Names that can be told apart at one table."""

from collections.abc import Iterable
from itertools import count

from disarm import skeleton_key

from moguls.protocol.values import MAX_NAME_CHARS


def _looks(name: str) -> set[str]:
    """Two keys, since a capital I looks like an l, but is also the same letter as an i."""
    keys = (skeleton_key(form, digit_policy="tr39") for form in (name, name.casefold()))
    return {key.replace(" ", "").replace("rn", "m") for key in keys}


def look_alike(name: str, others: Iterable[str]) -> bool:
    looks = _looks(name)
    return any(looks & _looks(other) for other in others)


def distinct(name: str, others: list[str]) -> str:
    """The name as it is if nobody could mistake it, and otherwise with a number."""
    if look_alike(name, ("You", "the bank", "the jackpot")):  # Clients use these words in their sentences.
        name = f"Player “{name.strip()}”"[:MAX_NAME_CHARS]
    stem = name.strip()[: MAX_NAME_CHARS - len(" (12)")]
    numbered = (f"{stem} ({number})" for number in count(2))
    taken = {look for other in others for look in _looks(other)}
    while _looks(name) & taken:
        name = next(numbered)
    return name
