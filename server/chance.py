"""Secrets and ids. A simulation supplies seeded bytes."""

import base64
from collections.abc import Callable
from typing import NamedTuple

_ID_BYTES = 10  # Too many to guess, so a private table's id is its key.


class Chance(NamedTuple):
    random_bytes: Callable[[int], bytes]

    def new_id(self) -> str:
        return base64.b32encode(self.random_bytes(_ID_BYTES)).decode().lower()
