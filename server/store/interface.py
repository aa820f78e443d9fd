"""What the server asks of a store. A store keeps bytes and knows nothing of the game.

A table is a `head` (who sits there, with what settings), a journal of moves numbered from 1,
and the latest checkpoint, which spares a restart from reading the whole journal.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

from msgspec import Struct

from moguls.protocol.values import Status

# `claim` also returns this many moves from before the checkpoint, for the recent events.
RECENT_MOVES = 16
# No game gets this far, and every database can hold the number.
LAST_SEQ = 2**62
# How much one step of a sweep, a search or a count takes on.
TABLES_AT_ONCE = 10
GUESTS_AT_ONCE = 250
GUESTS_COUNTED_AT_ONCE = 10_000


class StoreError(Exception):
    """The store cannot do its work. The text names the cause for an operator, and holds no secret."""


class BadWrite(StoreError):
    """The store is there, but rejects what one of the writes holds. Trying again would not help."""


class DamagedTable(StoreError):
    """The store is there, but what it has of one table makes no sense."""


class Guest(Struct, frozen=True):
    """A player known by a token. As a write, it adds the guest or replaces the name and `seen_at`."""

    token_hash: bytes
    player: str
    name: str
    seen_at: float


class SaveBoard(Struct, frozen=True):
    """Keep a board for good, so that tables outlive a change of `--board`."""

    digest: str
    body: bytes


class SaveTable(Struct, frozen=True):
    """Add a table or replace its head.

    `members` are all the players who have a seat at this table, and `out` those of them whose game is over.
    A table that is no longer `live` is never claimed again, and only waits for `sweep`.
    `listing` is its entry in the public list, for other nodes to show.
    `played` has the people of a finished game, which finished at the first `saved_at` that came with them.
    """

    table: str
    status: Status
    live: bool
    head: bytes
    members: tuple[str, ...]
    listing: bytes | None
    saved_at: float
    out: tuple[str, ...] = ()
    played: tuple[str, ...] = ()


class AppendMove(Struct, frozen=True):
    """Add move `seq`, and with it perhaps a checkpoint of the game after that move."""

    table: str
    seq: int
    entry: bytes
    checkpoint: bytes | None = None


class DropTable(Struct, frozen=True):
    """Forget a table that never became a game."""

    table: str


class QueueWebhook(Struct, frozen=True):
    """Put a game in the outbox. It goes in the same commit as the `SaveTable` that finishes the game."""

    table: str
    due_at: float


Write = Guest | SaveBoard | SaveTable | AppendMove | DropTable | QueueWebhook


class StoredTable(Struct, frozen=True):
    """A table as read back. `entries` are `(seq, entry)` in order."""

    table: str
    status: Status
    head: bytes
    checkpoint: bytes | None
    entries: list[tuple[int, bytes]]


class StoredHead(NamedTuple):
    live: bool
    head: bytes


class StoredSeat(NamedTuple):
    table: str
    out: bool


class Place(NamedTuple):
    """Where a finished game comes in the order of all."""

    finished_at: float
    table: str


AFTER_ALL = Place(float("inf"), "")


class FinishedTable(NamedTuple):
    place: Place
    head: bytes


class FeedItem(NamedTuple):
    position: int
    game: FinishedTable


class Delivery(NamedTuple):
    """`attempts` counts this one too."""

    attempts: int
    game: FinishedTable


class Backlog(NamedTuple):
    games: int = 0
    oldest_at: float | None = None


class Disk(NamedTuple):
    """In bytes. `free` includes the room inside the store's file that it can use again."""

    free: int
    total: int


class Space(NamedTuple):
    """The bytes that the store's contents take, and its disk if that can be seen."""

    used: int
    disk: Disk | None = None


class Feed(Protocol):
    """The finished games, each with a position. A game never appears below a position that has been read."""

    def end(self) -> int:
        """The highest position given so far, whether or not that game is still kept."""

    def after(self, position: int, player: str | None, most: int) -> list[FeedItem]:
        """Oldest first. It may lack games that are still `unindexed`."""

    def find(self, table: str) -> FinishedTable | None: ...


class Outbox(Protocol):
    """The finished games whose webhook has not been taken yet."""

    def take(self, now: float, until: float, most: int) -> list[Delivery]:
        """Some that are due, longest due first. They fall due again at `until`, in case this node dies."""

    def settle(self, delivered: Sequence[str], retry_at: Mapping[str, float]) -> None: ...

    def backlog(self) -> Backlog: ...


class KeyValues(Protocol):
    """Small values by kind and key. One that has expired by `now` counts as absent."""

    def get(self, kind: str, key: str, now: float) -> bytes | None: ...

    def all(self, kind: str, now: float) -> dict[str, bytes]: ...

    def put(self, kind: str, key: str, value: bytes, expires_at: float) -> None: ...

    def put_if_absent(self, kind: str, key: str, value: bytes, expires_at: float, now: float) -> bytes:
        """Returns the value that is there afterwards. Of several nodes that try at once, one wins."""

    def delete(self, kind: str, key: str) -> None: ...

    def sweep(self, now: float) -> bool:
        """Delete some that have expired. Returns whether there may be more."""


class GuestIndex(Protocol):
    """Going through the guests, a short step at a time. One with no seat and no kept game is unused."""

    def count(self, after: bytes) -> tuple[int, bytes] | None:
        """How many more there are in this step, and the next step's `after`; None at the end.

        The first `after` is empty.
        """

    def unused(self, after: Guest | None) -> tuple[list[Guest], Guest | None]:
        """The unused among the next few by `seen_at`, and the last that was looked at; None at the end."""

    def latest(self, skipped: int) -> Guest | None:
        """The guest who was seen last, after leaving out so many."""

    def drop(self, guest: Guest) -> bool:
        """Forget the guest, if they are still unused and have not been seen since."""


class Upkeep(Protocol):
    """Keeping the store small. Each call is short, and may run beside a `commit`."""

    def next_to_pack(self) -> str | None:
        """A closed table whose journal is not wholly packed, for the caller to `pack` now."""

    def pack(self, table: str) -> None:
        """Pack one more row of its moves, wholly or not at all. A DamagedTable is not named again."""

    def shrink(self) -> bool:
        """Give some free space back to the disk. Returns whether there may be more."""

    def space(self) -> Space | None:
        """None for a store in memory."""


class PersonalData(Protocol):
    """Finding and rewriting what is stored about one player. Each step is safe to repeat."""

    def tables_with(self, part: bytes, only_live: bool) -> list[str]:
        """The tables whose head has these bytes. It reads every head."""

    def guest_of(self, player: str) -> Guest | None: ...

    def rewrite_moves(self, table: str, entries: Mapping[int, bytes]) -> None:
        """Replace stored entries by `seq`, also while the table is being played."""

    def rewrite_head(self, table: str, old: bytes, new: bytes) -> None:
        """Replace the head and drop the listing, unless the table is live or its head is no longer `old`."""

    def forget(self, player: str) -> None:
        """Delete the player as a guest, and from the index of who played where."""

    def compact(self) -> None:
        """Rid the store's own files of all that has been deleted or replaced, if it has files of its own."""


class Store(Protocol):
    """Every method may raise StoreError.

    A `blocking` store is called from worker threads: one `commit` at a time, and reads beside it.
    """

    blocking: bool
    feed: Feed
    outbox: Outbox
    key_values: KeyValues
    personal_data: PersonalData
    guests: GuestIndex
    upkeep: Upkeep

    def commit(self, writes: Sequence[Write]) -> set[str]:
        """Make all the writes durable in order, or none. After an error the same call is safe to repeat.

        Returns the tables that another node has taken over; their writes are left out.
        An empty commit still proves that the store can be reached.
        """

    def claim(self) -> list[StoredTable]:
        """Take some live tables that no server runs, each once; an empty list when there are no more."""

    def read(self, table: str) -> StoredTable | None:
        """One table, live or not, with its whole journal."""

    def head(self, table: str) -> StoredHead | None: ...

    def moves(self, table: str, after: int, most: int | None = None) -> list[tuple[int, bytes]] | None:
        """The `(seq, entry)` of each move after `after`, in order; None if there is no such table.

        With `most`, only the first so many, at a cost that does not grow with the game's length.
        """

    def board(self, digest: str) -> bytes | None: ...

    def guest(self, token_hash: bytes) -> Guest | None: ...

    def seats_of(self, player: str) -> list[StoredSeat]:
        """The player's seats at live tables: running games, lobbies, then those where they are out.

        Among equals the last saved comes first. No table's write ever changes a seat at another.
        """

    def finished(self, player: str, before: Place, most: int) -> list[FinishedTable]:
        """The indexed games that the player `played`, newest first."""

    def closed(self, most: int) -> dict[str, bytes]:
        """By table, the heads of those that are no longer live, the last saved first."""

    def unindexed(self, most: int) -> dict[str, bytes]:
        """By table, the heads of some games that an earlier release finished without saying who `played`."""

    def index(self, people: Mapping[str, Sequence[str]]) -> None:
        """Say who played at some `unindexed` tables. It is safe to repeat, and to call beside a `commit`."""

    def sweep(self, tables_before: float, guests_before: float, keep_outbox: bool = False) -> bool:
        """Forget a few tables that are not live and guests with no seat, if last saved before those times.

        With `keep_outbox`, a game stays until its webhook is taken. Returns whether there may be more.
        """

    def close(self) -> None: ...
