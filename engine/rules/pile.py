"""A deck in play."""

from typing import NamedTuple


class Pile(NamedTuple):
    """A ring of card ids. A draw only moves `top`, which keeps the journal's entry for it small."""

    ring: tuple[str, ...]
    top: int = 0

    @property
    def cards(self) -> tuple[str, ...]:
        """From the top down."""
        return self.ring[self.top :] + self.ring[: self.top]

    def top_put_under(self) -> "Pile":
        return Pile(self.ring, (self.top + 1) % len(self.ring))

    def top_taken(self) -> "Pile":
        return Pile(self.cards[1:])

    def with_under(self, card: str) -> "Pile":
        return Pile((*self.cards, card))
